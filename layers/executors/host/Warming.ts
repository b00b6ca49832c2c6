/** PreWarmProcess and PrefetchFile: learning what to read, deciding whether reading is worth it now, and keeping the account. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { SqlClient } from "effect/sql/SqlClient"
import { isAbsolute } from "node:path"
import type { Config } from "../../../schema/Config.ts"
import type { AppId } from "../../../schema/Primitives.ts"
import { hourMs, minuteMs } from "../../../schema/Time.ts"
import type { ExecutorError } from "../../../src/actions/Executor.ts"
import { Desktop } from "../../host/Desktop.ts"
import { isHost } from "../../host/Entries.ts"
import * as Proc from "../../host/Proc.ts"
import type { StoreError } from "../../store/StoreError.ts"
import * as Warmings from "../../store/Warmings.ts"
import { type Deed, fail } from "../Deeds.ts"
import * as Belongings from "./Belongings.ts"
import { type Footprint, Survey } from "./Footprint.ts"
import * as PageCache from "./PageCache.ts"

export interface Warming {
  readonly prewarm: Deed
  readonly prefetch: Deed
  /** Drops what is in hand, and reads the store anew. */
  readonly reload: Effect.Effect<void, StoreError>
}

const MB = 2 ** 20

/** An app is surveyed this long after it got the focus, and again, for one that is slow to start. */
const surveysMs = [1000, 5000]

/** A survey costs a tenth of a second, and an upgrade is what changes its result. */
const resurveyMs = 6 * hourMs

/** An older process has touched much that its start did not need, and may have lost what it did. */
const youngTicks = 120 * 100

const maxStalledPct = { io: 25, memory: 5 }

/** Our own readings stall too, which slows them on a slow disk. */
const strain = (bytes: number): string | undefined => {
  if (Proc.stalled("io") > maxStalledPct.io) return "the disk is busy"
  const availableKb = Proc.field(Proc.text("/proc/meminfo"), "MemAvailable") ?? Infinity
  return Proc.stalled("memory") > maxStalledPct.memory || availableKb * 1024 < 2 * bytes ? "memory is short" : undefined
}

const isYoung = ({ started }: Proc.Identity): boolean => Proc.ticks() - started < youngTicks

const diskBytes = (): number | undefined => Proc.field(Proc.text("/proc/self/io"), "read_bytes")

export const make: (config: () => Config) => Effect.Effect<Warming, StoreError, Desktop | SqlClient | Scope.Scope> =
  Effect.fnUntraced(function* (config) {
    const desktop = yield* Desktop
    const clock = yield* Clock.Clock
    const book = yield* Warmings.book
    const errands = yield* FiberMap.make<string>()
    const run = yield* FiberMap.runtime(errands)()
    const oneAtATime = yield* Semaphore.make(1)
    const surveyed = new Map<string, number>()
    let unused = yield* book.apps
    let recent = yield* book.since(clock.currentTimeMillisUnsafe() - hourMs)

    const survey = Effect.fnUntraced(function* (app: AppId) {
      const found = new Survey()
      for (const waitMs of surveysMs) {
        yield* Effect.sleep(waitMs)
        if (unused.has(app) && !desktop.lastSeen().get(app)?.slice(0, 1).some(isYoung)) return
        const family = desktop.running().get(app) ?? []
        const [first] = family
        if (first === undefined) return
        for (const member of family) yield* Effect.map(Effect.yieldNow, () => found.add(member))
        const [mapped, nowMs] = [found.footprint(), clock.currentTimeMillisUnsafe()]
        if (mapped.length === 0) return
        const belongings = isHost(first.exe) ? [] : yield* Belongings.of(first.exe, mapped, nowMs)
        yield* book.learned(app, JSON.stringify([...mapped, ...belongings]), nowMs)
        unused.set(app, 0)
        if (waitMs === surveysMs.at(-1)) surveyed.set(app, nowMs)
      }
    })

    const opened = (app: AppId): ReturnType<typeof book.opened> => {
      const [first, nowMs] = [desktop.lastSeen().get(app)?.[0], clock.currentTimeMillisUnsafe()]
      return book.opened(app, nowMs, first ? nowMs - (Proc.ticks() - first.started) * 10 : nowMs)
    }

    // A store that fails says so itself.
    desktop.onFocus((app) => {
      if (unused.get(app)) run(`opened ${app}`, Effect.ignore(opened(app)))
      if (unused.has(app)) unused.set(app, 0)
      const isDue = clock.currentTimeMillisUnsafe() - (surveyed.get(app) ?? -Infinity) > resurveyMs
      if (isDue) run(`survey ${app}`, Effect.ignore(survey(app)), { onlyIfMissing: true })
    })

    const leftThisHour = (): number => {
      recent = recent.filter(({ at_ms }) => at_ms > clock.currentTimeMillisUnsafe() - hourMs)
      return recent.reduce((left, { disk_bytes }) => left - disk_bytes, config().host.disk_mb_per_hour * MB)
    }

    const budget = (): number => Math.floor(Math.min(config().host.read_mb * MB, leftThisHour()))

    const hindrance = (): string | undefined =>
      leftThisHour() < MB ? "this hour's reading is spent (host.disk_mb_per_hour)" : strain(budget())

    const read = (app: string | null, footprint: Footprint): Effect.Effect<void, ExecutorError> =>
      Effect.suspend(() => {
        const before = diskBytes()
        let bytes = 0
        const account = Effect.suspend(() => {
          if (bytes === 0) return Effect.void
          const at_ms = clock.currentTimeMillisUnsafe()
          const disk_bytes = before === undefined ? bytes : (diskBytes() ?? before) - before
          const warming = {
            app,
            at_ms,
            until_ms: at_ms + Math.round(config().forecast.cold_after_mins * minuteMs),
            bytes,
            disk_bytes
          }
          recent = [...recent, warming]
          if (app !== null) unused.set(app, (unused.get(app) ?? 0) + 1)
          return Effect.ignore(book.warmed(warming))
        })
        return PageCache.fill(footprint, budget(), (count) => (bytes += count)).pipe(
          Effect.ensuring(account),
          Effect.andThen(() => (bytes > 0 ? Effect.void : fail("no_effect")))
        )
      }).pipe(oneAtATime.withPermits(1))

    const pathsOf = (set: string): Array<string> => config().file_sets[set]?.paths.filter(isAbsolute) ?? []

    return {
      prewarm: {
        hindrance: (app) => {
          const count = unused.get(app)
          if (count === undefined) return "its files are not known until it has been seen running"
          if (count >= config().host.unused_prewarms)
            return `its last ${count} pre-warms went unused, so it gets none until it is opened`
          return hindrance()
        },
        execute: (app) =>
          Effect.matchEffect(book.footprint(app), {
            onFailure: () => fail("unavailable", true),
            onSuccess: (body = "[]") => read(app, JSON.parse(body))
          })
      },
      prefetch: {
        hindrance: (set) => (pathsOf(set).length === 0 ? "the set has no file on this machine" : hindrance()),
        execute: (set) => Effect.flatMap(PageCache.list(pathsOf(set)), (files) => read(null, files))
      },
      reload: Effect.gen(function* () {
        yield* FiberMap.clear(errands)
        surveyed.clear()
        unused = yield* book.apps
      })
    }
  })
