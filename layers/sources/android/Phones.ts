/** The source `adb`: every phone that adb has, or one, each as a device of its own. It only reads. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import type { DeviceId } from "../../../schema/Primitives.ts"
import * as Links from "../../android/Links.ts"
import { Inlet, type Source, SourceError } from "../Source.ts"
import { check } from "./Check.ts"
import * as Outlets from "./Outlets.ts"
import * as Session from "./Session.ts"

const retryMs = { first: 250, most: 10_000, forAdb: 2000 }

const follow = Effect.fnUntraced(function* (wanted: string) {
  const inlet = yield* Inlet
  const outletOf = yield* Outlets.make
  const sessions = yield* FiberMap.make<string>()
  const silent = new Set<string>()
  let links: ReadonlyArray<Links.Link> = []

  const waitFor = (lacks: ReadonlyArray<Links.Lack>): Effect.Effect<void> =>
    inlet.waitFor(lacks.map(({ remedy, what }) => `${what}. ${remedy}`).join(" And for ") || null)

  const report = Effect.suspend(() =>
    waitFor(
      links.length === 0
        ? [Links.noPhone(wanted)]
        : links.flatMap(({ lack, serial }) => lack ?? (silent.has(serial) ? Links.noAnswer(serial) : []))
    )
  )

  const keep = Effect.fnUntraced(function* (serial: string, device: DeviceId) {
    const onFollow = Effect.suspend(() => (silent.delete(serial), report))
    for (let waitMs = retryMs.first; ; waitMs = Math.min(2 * waitMs, retryMs.most)) {
      const startedMs = yield* Clock.currentTimeMillis
      // A defect's message may quote the log, so it goes no further.
      const { _tag } = yield* Effect.exit(Session.run(serial, outletOf(device), onFollow))
      if ((yield* Clock.currentTimeMillis) - startedMs > retryMs.most) waitMs = retryMs.first
      yield* Effect.sleep(waitMs)
      if (_tag === "Failure") yield* Effect.suspend(() => (silent.add(serial), report))
    }
  })

  const update = Effect.fnUntraced(function* (next: ReadonlyArray<Links.Link>) {
    for (const { serial } of links) {
      if (next.some((link) => link.device && link.serial === serial)) continue
      yield* FiberMap.remove(sessions, serial)
      silent.delete(serial)
    }
    links = next
    for (const { device, serial } of links)
      if (device) yield* FiberMap.run(sessions, serial, keep(serial, device), { onlyIfMissing: true })
    yield* report
  })

  yield* Stream.runForEach(Links.track(wanted), update).pipe(
    Effect.tapError(({ reason }) => (reason === "no_adb" ? waitFor([Links.noAdb]) : Effect.void)),
    Effect.retry({ while: ({ reason }) => reason === "no_adb", schedule: Schedule.spaced(retryMs.forAdb) }),
    Effect.ignore
  )
  return yield* new SourceError({ message: "the adb server has ended. If this lasts, adb devices says why." })
})

export const source = (serial: string): Source => ({
  name: serial ? `adb:${serial}` : "adb",
  speaksFor: "adb",
  check: check(serial),
  run: follow(serial)
})
