/**
 * Each device's latest commit, which fences its state: a write must follow the very commit that its
 * writer loaded or made. So a node that froze and lost a device to another cannot write over it.
 */
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import { hash, randomUUID } from "node:crypto"
import type { DeviceId } from "../../schema/Primitives.ts"
import { inChunks } from "./Chunks.ts"

/** What one load of a device may write next. */
export interface Claim {
  /** A digest, so that the row can outlast a forget of its device. */
  readonly key: string
  readonly writer: string
  version: number
  /** Of the commit that it follows. */
  stamp: string
}

export interface Head {
  readonly claim: Claim
  readonly device_id: DeviceId
  /** When it next needs a node's attention, or null at rest. */
  readonly due_ms: number | null
}

export const keyOf = (id: DeviceId): string => hash("sha256", id, "base64url").slice(0, 22)

export const newStamp = (): string => randomUUID()

export const claim = (id: DeviceId, version: number = 0, stamp: string = ""): Claim => ({
  key: keyOf(id),
  writer: newStamp(),
  version,
  stamp
})

/**
 * Any other commit leaves null, which fails the whole of this one. A writer may write its version twice,
 * since a commit whose answer was lost may have been made. The new stamp then fences whoever loaded the first.
 */
export const advance = (sql: SqlClient, heads: ReadonlyArray<Head>, stamp: string): Array<Statement<unknown>> =>
  inChunks(
    heads.map(({ claim: { key, stamp: prior, version, writer }, device_id, due_ms }) => ({
      key,
      device_id,
      version: version + 1,
      writer,
      stamp,
      prior,
      due_ms
    }))
  ).map(
    (rows) => sql`
      INSERT INTO devices ${sql.insert(rows)} ON CONFLICT (key) DO UPDATE
      SET device_id = excluded.device_id, writer = excluded.writer, stamp = excluded.stamp, due_ms = excluded.due_ms,
        version = CASE WHEN devices.stamp = excluded.prior OR devices.writer = excluded.writer THEN excluded.version END`
  )

/** Who last wrote each of these, by key. */
export const current = (
  sql: SqlClient,
  claims: ReadonlyArray<Claim>
): Effect.Effect<ReadonlyMap<string, Pick<Claim, "stamp" | "writer">>, unknown> =>
  Effect.forEach(
    inChunks(claims.map(({ key }) => key)),
    (keys) => sql<Omit<Claim, "version">>`SELECT key, writer, stamp FROM devices WHERE ${sql.in("key", keys)}`
  ).pipe(Effect.map((chunks) => new Map(chunks.flat().map((head) => [head.key, head]))))

/** Those that somebody else has written past. */
export const overtaken = (sql: SqlClient, claims: ReadonlyArray<Claim>): Effect.Effect<Array<Claim>, unknown> =>
  Effect.map(current(sql, claims), (heads) =>
    claims.filter((ours) => {
      const { stamp, writer } = heads.get(ours.key) ?? ours
      return stamp !== ours.stamp && writer !== ours.writer
    })
  )

/** Fences out whoever holds the device, and takes its name away. */
export const erase = (sql: SqlClient, id: DeviceId): Statement<unknown> =>
  sql`UPDATE devices SET device_id = NULL, writer = '', stamp = ${newStamp()}, due_ms = NULL WHERE key = ${keyOf(id)}`

/** The devices that were due before this time. */
export const due = (sql: SqlClient, beforeMs: number, limit: number): Effect.Effect<Array<DeviceId>, unknown> =>
  Effect.map(
    sql<{
      device_id: DeviceId
    }>`SELECT device_id FROM devices WHERE due_ms < ${beforeMs} ORDER BY due_ms LIMIT ${limit}`,
    (rows) => rows.map(({ device_id }) => device_id)
  )
