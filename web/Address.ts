/** What the page shows is in its address, so that any of it can be shared: `#/VIEW[/ID][?NAME=VALUE…]`. */
export interface Address {
  readonly view: string
  readonly id: string | undefined
  readonly params: Readonly<Record<string, string | undefined>>
}

export const current = (): Address => {
  const [path = "", query] = location.hash.split("?")
  const [, view, id] = path.split("/")
  return { view: view || "now", id: id?.replace(/%3A/gi, ":"), params: Object.fromEntries(new URLSearchParams(query)) }
}

type Params = Readonly<Record<string, string | number | undefined>>

/** The device goes along from view to view. */
export const to = (path: string, params: Params = {}): string => {
  const given = Object.entries({ device: current().params.device, ...params })
  const query = String(new URLSearchParams(given.flatMap(([name, value]) => (value ? [[name, String(value)]] : []))))
  return `#/${path}${query && `?${query}`}`
}

const changed = (changes: Params): string => {
  const { id, params, view } = current()
  return to(id ? `${view}/${id}` : view, { ...params, ...changes })
}

export const change = (changes: Params): void => location.assign(changed(changes))

/** Adds no step to the history. */
export const amend = (changes: Params): void => location.replace(changed(changes))
