/**
 * Schemas for the parts of a device's state. The step changes that state in place, because a copy
 * for each event would cost more than all its other work.
 */
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import type * as Types from "effect/Types"

export const struct = <const Fields extends Record<string, Schema.Codec<unknown, unknown>>>(
  fields: Fields
): Schema.Codec<Types.Mutable<Schema.Struct.Type<Fields>>, unknown> =>
  // Only `readonly` is taken off the type, which the compiler cannot see through a generic.
  Schema.Struct(fields) as unknown as Schema.Codec<Types.Mutable<Schema.Struct.Type<Fields>>, unknown>

export const array = <A>(item: Schema.Codec<A, unknown>): Schema.Codec<Array<A>, unknown> =>
  Schema.mutable(Schema.Array(item))

/** Encoded as its entries, in order. */
export const map = <K, V>(
  key: Schema.Codec<K, unknown>,
  value: Schema.Codec<V, unknown>
): Schema.Codec<Map<K, V>, unknown> =>
  Schema.Array(Schema.Tuple([key, value])).pipe(
    Schema.decodeTo(
      Schema.instanceOf(Map<K, V>),
      SchemaTransformation.transform({
        decode: (entries) => new Map(entries),
        encode: (entries): ReadonlyArray<readonly [K, V]> => [...entries]
      })
    )
  )

/** Sets a time in a bounded map. When the map overflows, its older half goes, so that the cost stays constant. */
export const stamp = <K>(times: Map<K, number>, key: K, time: number, capacity: number): void => {
  times.set(key, time)
  if (times.size <= capacity) return
  const byAge = [...times].toSorted((a, b) => a[1] - b[1])
  for (const [old] of byAge.slice(0, capacity >> 1)) times.delete(old)
}
