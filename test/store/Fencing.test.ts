// Two writers with the same device, as when a node wakes from a freeze.
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { DataFolder } from "../../layers/daemon/DataFolder.ts"
import * as Heads from "../../layers/store/Heads.ts"
import * as Sqlite from "../../layers/store/sqlite/Sqlite.ts"
import * as States from "../../layers/store/States.ts"
import { SqlClient } from "effect/sql/SqlClient"
import { Keeper } from "../../src/Keeper.ts"
import { home } from "../processes.ts"

const inStore = (work) => {
  const { at, database, folder } = home()
  const store = database
    ? new DataFolder({ data_dir: folder, database_url: database }).store
    : Sqlite.layer(at("store"), Sqlite.inThread)
  return Effect.runPromise(Effect.provide(Effect.gen(work), Layer.provideMerge(States.layer(), store)))
}

const load = (id) => Keeper.use((keeper) => Effect.map(keeper.load(id), ({ device }) => device))

/** Returns the devices that were lost. */
const keep = (...devices) =>
  Keeper.use((keeper) =>
    keeper.keep({
      devices: new Map(devices.map((device) => [device, []])),
      records: [],
      outcomes: new Map(),
      positions: new Map()
    })
  ).pipe(Effect.flatten, Effect.match({ onSuccess: () => [], onFailure: ({ lost }) => lost }))

it("refuses the whole commit of a writer that was overtaken, and names only that device", () =>
  inStore(function* () {
    const [stale, innocent] = [yield* load("a"), yield* load("b")]
    expect(yield* keep(stale)).toEqual([])
    expect(yield* keep(yield* load("a"))).toEqual([])
    expect([yield* keep(stale, innocent), yield* keep(innocent), yield* keep(stale)]).toEqual([["a"], [], ["a"]])
  }))

it("lets a commit be repeated, which fences whoever loaded its first try", () =>
  inStore(function* () {
    const sql = yield* SqlClient
    const write = (claim, stamp) =>
      Effect.isSuccess(sql.batch(Heads.advance(sql, [{ claim, device_id: "a", due_ms: null }], stamp)))
    const [writer, reader] = [Heads.claim("a"), Heads.claim("a", 1, "first")]
    expect([yield* write(writer, "first"), yield* write(writer, "second"), yield* write(reader, "third")]).toEqual([
      true,
      true,
      false
    ])
  }))

it("fences whoever holds a device that is forgotten", () =>
  inStore(function* () {
    const held = yield* load("a")
    yield* keep(held)
    yield* Heads.erase(yield* SqlClient, "a")
    expect([yield* keep(held), yield* keep(yield* load("a"))]).toEqual([["a"], []])
  }))

it.each([true, false])("counts errors and scores once when a commit without an answer was made: %s", (wasMade) =>
  inStore(function* () {
    const sql = yield* SqlClient
    let failures = 2
    const batch = (statements) =>
      failures-- > 0
        ? Effect.andThen(wasMade ? sql.batch(statements) : Effect.void, Effect.fail("no answer"))
        : sql.batch(statements)
    const deaf = new Proxy(sql, { get: (real, key) => (key === "batch" ? batch : real[key]) })
    const keeper = yield* Effect.provide(Keeper, Layer.provide(States.layer(), Layer.succeed(SqlClient, deaf)))
    const { device } = yield* keeper.load("a")
    const [records, own] = [[], []]
    for (let tries = 0; tries < 3; tries++) {
      records.push({ type: "error", stage: "router", kind: "timeout", timestamp_ms: 1, device_id: "a" })
      own.push({ at_ms: 0, is_cold: true, is_covered: false, prewarms: 0 })
      const commit = {
        devices: new Map([[device, []]]),
        records,
        outcomes: new Map([["a", own]]),
        positions: new Map()
      }
      yield* Effect.ignore(Effect.flatten(keeper.keep(commit)))
    }
    expect(yield* sql`SELECT switches, (SELECT count(*) FROM records) AS errors FROM scores`).toEqual([
      { switches: 3, errors: 3 }
    ])
  })
)
