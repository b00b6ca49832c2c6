/** Takes one user's part of a recording through the air gap, for `learn`. This module is loaded on demand. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as Desktop from "../layers/host/Desktop.ts"
import { type DeviceId, hostDevice } from "../schema/Primitives.ts"
import type { Arrival } from "../schema/SanitizedEvent.ts"
import * as AirGap from "../src/airgap/AirGap.ts"
import { RecentRows } from "../src/device/RecentRows.ts"
import * as Ingress from "../src/ingress/Ingress.ts"
import * as Intake from "../src/ingress/Intake.ts"
import * as UtcOffsets from "../src/UtcOffsets.ts"
import { CommandError } from "./Failure.ts"
import type { Input } from "./Files.ts"
import { Tally } from "./print/Tally.ts"
import { number } from "./print/Text.ts"
import * as Recording from "./Recording.ts"

export interface Lesson {
  readonly arrivals: ReadonlyArray<Arrival>
  readonly notes: ReadonlyArray<string>
  readonly rejected: number
  readonly tally: Tally
}

interface Choice {
  readonly device: DeviceId
  readonly user: string | undefined
  /** For events that name none. Without it, this machine's. */
  readonly zone: string | undefined
}

const maxEvents = 2_000_000
const usersShown = 20
const instructive = /^(?:AppTransition|Notification|Screen)/

export const read: (input: Input, how: Recording.How, choice: Choice) => Effect.Effect<Lesson, CommandError> =
  Effect.fnUntraced(function* (input, how, { device, user, zone }) {
    const refuse = (why: string): CommandError => new CommandError({ message: `${input.name} ${why}` })
    const apps = device === hostDevice ? Desktop.make(process.env).apps() : undefined
    const offsetOf = UtcOffsets.make()
    const [names, users, recent] = [new Map<string, string>(), new Set<string>(), new RecentRows()]
    const lesson = { arrivals: new Array<Arrival>(), notes: new Array<string>(), rejected: 0, tally: new Tally() }

    const take = ({ device_id, event, row_digest, utc_offset_min }: Arrival): void => {
      if (!instructive.test(event.kind)) return
      const name = names.get(device_id) ?? device_id
      users.add(name)
      if (user === undefined ? users.size > 1 : user !== name && user !== device_id) return
      const atMs = event.timestamp_ms
      const offset = utc_offset_min ?? (zone ? offsetOf(zone, atMs) : -Math.round(new Date(atMs).getTimezoneOffset()))
      if (recent.admit(row_digest))
        lesson.arrivals.push({ device_id: device, row_digest: null, utc_offset_min: offset, event })
    }

    const rows = Recording.rows(input, {
      ...how,
      timezone: zone,
      appId: apps && ((name) => apps.named(name)),
      onNote: (note) => lesson.notes.push(note),
      onUser: (id, name) => names.set(id, name)
    })
    yield* Stream.runForEach(Intake.batches(rows), ({ items }) => {
      for (const item of items) {
        if (Intake.isArrival(item)) take(item)
        else lesson.tally.add([item])
      }
      lesson.rejected += items.filter((item) => !Intake.isArrival(item)).length
      return lesson.arrivals.length > maxEvents
        ? Effect.fail(refuse(`has over ${number(maxEvents)} events. Teach from its newest part.`))
        : Effect.void
    }).pipe(Effect.provide([Ingress.layer, AirGap.layer]))

    const shown = [...users].slice(0, usersShown).map((name) => JSON.stringify(name))
    const choices = `${shown.join(", ")}${users.size > usersShown ? ", …" : ""}. Pick one with --user.`
    if (users.size === 0)
      return yield* lesson.rejected > 0
        ? Recording.unreadable(input.name, lesson.tally)
        : refuse("has no event of an app or the screen, so there is nothing to learn.")
    if (user === undefined && users.size > 1) return yield* refuse(`has ${users.size} users or hosts: ${choices}`)
    if (lesson.arrivals.length === 0) return yield* refuse(`has no user or host "${user}", only ${choices}`)
    return lesson
  })
