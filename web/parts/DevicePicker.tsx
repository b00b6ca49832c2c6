import * as Effect from "effect/Effect"
import type { VNode } from "preact"
import { useState } from "preact/hooks"
import * as Address from "../Address.ts"
import { api } from "../Client.ts"
import { useQuery } from "../Hooks.ts"

const maxListed = 20

const choose = (device: string): void => {
  const { params, view } = Address.current()
  location.assign(Address.to(view, { ...params, device, until: undefined, app: undefined }))
}

/** A few devices are a menu. Many are searched by the start of their id. */
export const DevicePicker = (props: {
  readonly device: string
  readonly first: ReadonlyArray<string>
}): VNode | null => {
  const { device, first } = props
  const [prefix, setPrefix] = useState("")
  const found = useQuery(
    () =>
      prefix ? Effect.map(api.dashboard.overview({ query: { prefix } }), ({ devices }) => devices) : Effect.succeed([]),
    [prefix]
  )
  const known = [...new Set([...first, device])]
  if (known.length === 1) return null
  if (known.length <= maxListed) {
    return (
      <select aria-label="Device" value={device} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        {known.map((id) => (
          <option>{id}</option>
        ))}
      </select>
    )
  }
  return (
    <>
      <input
        aria-label="Device"
        list="devices"
        placeholder={device}
        value={prefix}
        onInput={({ currentTarget }) => setPrefix(currentTarget.value.trim())}
        onChange={() => prefix && (choose(prefix), setPrefix(""))}
      />
      <datalist id="devices">
        {(prefix ? (found.data ?? []) : first).map((id) => (
          <option value={id} />
        ))}
      </datalist>
    </>
  )
}
