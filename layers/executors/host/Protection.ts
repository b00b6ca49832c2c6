/** KeepAlive: makes an app a later choice for the out-of-memory killer and for reclaim, for a while. Each change is stored before it is made. */
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import { join } from "node:path"
import type { Config } from "../../../schema/Config.ts"
import { AppId } from "../../../schema/Primitives.ts"
import { minuteMs } from "../../../schema/Time.ts"
import { Desktop, type Families } from "../../host/Desktop.ts"
import * as Proc from "../../host/Proc.ts"
import { plainly, type StoreError } from "../../store/StoreError.ts"
import { type Deed, fail } from "../Deeds.ts"
import { bytesIn, type Cgroups } from "./Cgroups.ts"
import * as Lease from "./Lease.ts"

export interface Protection extends Deed {
  readonly endAll: Effect.Effect<void>
}

const MB = 2 ** 20
const maxProtectedBytes = 1024 * MB

/** CAP_SYS_RESOURCE. */
const mayLowerFreely = (): boolean =>
  (BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(Proc.text("/proc/self/status"))?.[1] ?? 0}`) & (1n << 24n)) !== 0n

/**
 * The scores to try, best first. Without privilege a score goes no lower than where root last set
 * it, which cannot be read: 0, or 100 under systemd's user manager, whose apps start at 200, or our own.
 */
export const floors = (): ReadonlyArray<number> =>
  mayLowerFreely() ? [-200] : [0, 100, Math.max(Lease.scoreOf(process), 0)].sort((a, b) => a - b)

/** Leases mark their score as the floor plus up to this. */
const maxMark = 20

/** The floor to try for a process of this score, above one that was refused. */
export const floorFor = (score: number, refused: number = -Infinity): number | undefined =>
  floors().find((each) => each > refused && each + maxMark < score)

export const make: (
  config: () => Config,
  cgroups: Cgroups
) => Effect.Effect<Protection, StoreError, Desktop | SqlClient | Scope.Scope> = Effect.fnUntraced(
  function* (config, cgroups) {
    const desktop = yield* Desktop
    const sql = yield* SqlClient
    const leases = new Map<string, Lease.Lease>()
    /** The highest floor that each app was refused. */
    const refused = new Map<string, number>()

    const left = yield* plainly(sql<{ body: string }>`SELECT body FROM leases`)
    for (const { body } of left) Lease.undo(JSON.parse(body))
    if (left.length > 0) yield* Effect.ignore(sql`DELETE FROM leases`)

    const end = (app: string): Effect.Effect<void> =>
      Effect.suspend(() => {
        const lease = leases.get(app)
        if (lease === undefined) return Effect.void
        Lease.undo(lease)
        leases.delete(app)
        return Effect.ignore(sql`DELETE FROM leases WHERE app = ${app}`)
      })

    const endAll = Effect.suspend(() => Effect.forEach([...leases.keys()], end, { discard: true }))
    yield* Effect.addFinalizer(() => endAll)
    const timers = yield* FiberMap.make<string>()

    /** What could be changed. A browser's tabs have a higher score on purpose, and keep it. */
    const plan = (
      app: string,
      families: Families
    ): (Lease.Lease & { readonly floor: number | undefined }) | undefined => {
      const family = families.get(AppId.make(app))?.filter(Proc.isAlive) ?? []
      if (family[0] === undefined) return undefined
      const before = Lease.scoreOf(family[0])
      const floor = floorFor(before, refused.get(app))
      const taken = [...leases.values()].map(({ score }) => score?.value)
      const value = Array.from({ length: maxMark }, (_, mark) => (floor ?? NaN) + mark + 1).find(
        (each) => !taken.includes(each)
      )
      const holders = family
        .filter((member) => Lease.scoreOf(member) === before)
        .map(({ pid, started }) => ({ pid, started }))
      const folder = cgroups.own(AppId.make(app), families)
      const file = folder && cgroups.canProtect(folder) ? join(folder, "memory.low") : undefined
      const size = Math.ceil(Math.min(bytesIn(folder ?? "", "memory.current"), maxProtectedBytes) / MB) * MB
      return {
        boot: Proc.bootId(),
        floor,
        score: value ? { before, value, holders, since: Proc.ticks() } : undefined,
        low: file ? { file, inode: Lease.inodeOf(file), before: Number(Proc.text(file)), value: size } : undefined
      }
    }

    const execute: (app: string) => ReturnType<Deed["execute"]> = Effect.fnUntraced(function* (app) {
      yield* end(app)
      const lease = plan(app, desktop.running())
      if (lease === undefined) return yield* fail("unavailable")
      const { floor, low, score } = lease
      if (!score && !low) return yield* fail("refused")
      leases.set(app, lease)
      yield* Effect.catch(
        sql`INSERT INTO leases VALUES (${app}, ${JSON.stringify(lease)}) ON CONFLICT (app) DO UPDATE SET body = excluded.body`,
        () => fail("unavailable", true)
      )
      const isLowered = score?.holders.map((holder) => Lease.setScore(holder, score.before, score.value)).includes(true)
      if (score && !isLowered) {
        if (!score.holders.some(Proc.isAlive)) return yield* fail("unavailable")
        refused.set(app, floor ?? Infinity)
        return yield* execute(app)
      }
      if (!(low && Lease.setLow(low, low.before, low.value)) && !isLowered) return yield* fail("no_effect")
      yield* FiberMap.run(timers, app, Effect.delay(end(app), config().host.keep_alive_mins * minuteMs))
    })

    return {
      endAll,
      execute,
      compensate: end,
      hindrance: (app) => {
        if (leases.has(app)) return undefined
        const lease = plan(app, desktop.lastSeen())
        if (lease === undefined) return "it is not running"
        return lease.score || lease.low ? undefined : "it is as well protected as this user's rights allow"
      }
    }
  }
)
