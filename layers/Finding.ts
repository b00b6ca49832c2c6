/** What a part of dipecs found out about its place on this machine. `doctor` prints these, and the daemon some at its start. */
export interface Finding {
  /** In a person's words, such as "focus" or "pre-warm". */
  readonly part: string
  /** `off` is by choice, `missing` is not to be had here, and `broken` was asked for and does not work. */
  readonly state: "works" | "off" | "missing" | "broken"
  readonly detail: string
  /** How to get what is missing. */
  readonly remedy?: string | undefined
}

const finding =
  (state: Finding["state"]) =>
  (part: string, detail: string, remedy?: string): Finding => ({ part, state, detail, remedy })

export const works = finding("works")
export const off = finding("off")
export const missing = finding("missing")
export const broken = finding("broken")
