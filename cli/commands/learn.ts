import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { maxHistoryPart } from "../../schema/Daemon.ts"
import { DeviceId, hostDevice } from "../../schema/Primitives.ts"
import { appOf } from "../../schema/SanitizedEvent.ts"
import * as History from "../../src/device/History.ts"
import * as Files from "../Files.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as ReplayReport from "../print/ReplayReport.ts"
import { moment, number, some } from "../print/Text.ts"
import * as Recording from "../Recording.ts"
import * as Settings from "../Settings.ts"

const parameters = {
  file: Argument.String("file").pipe(Argument.withDescription("The usage log, export or recording, or - for stdin")),
  recording: Recording.flags("told by its content"),
  device: Flag.String("device").pipe(
    Flag.withMetavar("ID"),
    Flag.withSchema(DeviceId),
    Flag.withDescription("The device to teach (default: host, this machine)"),
    Flag.withDefault(hostDevice)
  ),
  user: Flags.optional(
    Flag.String("user").pipe(Flag.withMetavar("NAME")),
    "Whose events to take, if the file has several users, hosts or devices"
  ),
  timezone: Flags.optional(
    Flag.String("timezone"),
    "The user's zone, for times in UTC or since 1970, such as Europe/Berlin (default: for host, this machine's)"
  ),
  json: Flags.json,
  place: Flags.place
}

export const learn = Command.make(
  "learn",
  parameters,
  Effect.fnUntraced(function* ({ device, file, json, place, recording, timezone, user }) {
    const settings = yield* Settings.of(place.config, { timezone })
    const input = yield* Files.input(file)
    const zone = device === hostDevice && timezone === undefined ? undefined : settings.timezone
    const { arrivals, notes, rejected, tally } = yield* (yield* Lazy.lesson).read(input, recording, {
      device,
      user,
      zone
    })
    const parts = [...History.parts(arrivals, maxHistoryPart)]
    const receipts = yield* (yield* Lazy.folder).operate(
      place,
      (operations) => Effect.forEach(parts, (part) => operations.learn({ payload: { arrivals: part } })),
      { mayCreate: true }
    )

    const sum = (key: "accepted" | "repeated" | "forgotten" | "rejected"): number =>
      receipts.reduce((total, receipt) => total + receipt[key], 0)
    const result = {
      device,
      events: arrivals.length,
      apps: new Set(arrivals.flatMap(({ event }) => appOf(event) ?? [])).size,
      first_ms: parts[0]?.[0]?.event.timestamp_ms ?? 0,
      last_ms: parts.at(-1)?.at(-1)?.event.timestamp_ms ?? 0,
      learned: sum("accepted"),
      known: sum("repeated"),
      forgotten: sum("forgotten"),
      rejected: rejected + sum("rejected")
    }
    const lines = [
      `Taught ${device} ${some(result.learned, "event")}`,
      `  ${input.name} has ${some(result.events, "event")} of ${some(result.apps, "app")}, from ${moment(result.first_ms)} to ${moment(result.last_ms)}`,
      result.known > 0 &&
        `  ${number(result.known)} left out: from a time that it knows already, over 30 days before its newer habits, or in the future`,
      result.forgotten > 0 &&
        `  ${number(result.forgotten)} left out: a forget covers them. To learn them all the same, use a new data folder.`,
      ...notes.map((note) => `  ${note}`)
    ]
    yield* Console.log(json ? JSON.stringify(result) : lines.filter(Boolean).join("\n"))
    if (rejected > 0) yield* Console.error(ReplayReport.faultSections(tally).join("\n").trimStart())
  })
).pipe(
  Command.withDescription("Teach the habits of a device from its history, without tracing or acting on it"),
  Command.withExamples([
    { command: "dipecs learn aw-buckets-export.json", description: "Teach this machine from ActivityWatch" },
    { command: "dipecs learn study.csv --user p07 --device pixel", description: "Teach a phone from one user's rows" }
  ])
)
