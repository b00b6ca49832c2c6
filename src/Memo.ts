const capacity = 4096

/** Remembers what a pure function made of each text, unless the text is longer than any name of ours. */
export const of = <A>(make: (text: string) => A): ((text: string) => A) => {
  const known = new Map<string, A>()
  return (text) => {
    let value = known.get(text)
    if (value !== undefined) return value
    value = make(text)
    if (known.size === capacity) known.clear()
    if (text.length <= 512) known.set(text, value)
    return value
  }
}
