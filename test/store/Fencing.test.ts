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
