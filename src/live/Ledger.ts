/** Commits rounds to the keeper, one at a time. What a failing keeper did not take waits in memory, and goes with the next commit. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as Keeper from "../Keeper.ts"
import { append, type Round } from "./Round.ts"

/** With this many events and records unkept, no more are taken. It is two weeks of one person's use, and fits a heap of 256 MB. */
const maxUnkept = 30_000

/** Each try costs as much as the backlog is long, so a long one is tried less often. A clock that is set either way ends the wait. */
const waitMs = (unkept: number): number => Math.floor(unkept / 1000) * 100

const empty = (): Pick<Round, keyof Keeper.Commit> => ({
  devices: new Map(),
  records: [],
  outcomes: new Map(),
  positions: new Map()
})

export type Fate = Exit.Exit<void, Keeper.KeeperError>

export class Ledger {
  /** Why the last commit failed, if it did. */
  failure: Keeper.KeeperError | null = null
  unkept = 0
  #triedMs = 0
  #backlog = empty()
  readonly #keeper: Keeper.Keeper["Service"]

  constructor(keeper: Keeper.Keeper["Service"]) {
    this.#keeper = keeper
  }

  /** Why no more events can be taken, if that is so. */
  get refusal(): Keeper.KeeperError | null {
    return this.unkept >= maxUnkept ? this.failure : null
  }

  /** Once this has returned, devices may change again. What it returns finishes the commit, and must end before the next begins. */
  begin(round: Round, isUrgent: boolean): Effect.Effect<Effect.Effect<Fate>> {
    this.#add(round)
    if (this.failure && Math.abs(round.nowMs - this.#triedMs) < waitMs(this.unkept) && !isUrgent)
      return Effect.succeed(Effect.succeed(Exit.fail(this.failure)))
    return Effect.map(Effect.exit(Keeper.guarded(() => this.#keeper.keep(this.#backlog))), (begun) =>
      begun.pipe(
        Effect.flatMap((rest) => (Effect.isEffect(rest) ? Keeper.withoutDefects(rest) : Effect.void)),
        Effect.tap(() => this.#succeeded()),
        Effect.tapError((error) => this.#failed(error, round.nowMs)),
        Effect.exit
      )
    )
  }

  #add({ devices, outcomes, positions, records, size }: Round): void {
    const backlog = this.#backlog
    for (const [device, applied] of devices) append(backlog.devices, device, applied)
    for (const [device, own] of outcomes) append(backlog.outcomes, device, own)
    for (const [source, cursor] of positions) backlog.positions.set(source, cursor)
    for (const record of records) backlog.records.push(record)
    this.unkept += size
  }

  #succeeded(): Effect.Effect<void> {
    const hadFailed = this.failure !== null
    this.failure = null
    this.unkept = 0
    this.#backlog = empty()
    return hadFailed ? Effect.logInfo("dipecs is storing again, and lost nothing") : Effect.void
  }

  #drop(lost: ReadonlySet<DeviceId | undefined>): void {
    const { devices, outcomes, positions, records } = this.#backlog
    this.#backlog = {
      devices: new Map([...devices].filter(([{ device_id }]) => !lost.has(device_id))),
      outcomes: new Map([...outcomes].filter(([id]) => !lost.has(id))),
      records: records.filter(({ device_id }) => !lost.has(device_id)),
      positions
    }
  }

  #failed(error: Keeper.KeeperError, nowMs: number): Effect.Effect<void> {
    if (error.lost) return Effect.sync(() => this.#drop(new Set(error.lost)))
    const isNews = this.failure === null
    this.failure = error
    this.#triedMs = nowMs
    return isNews ? Keeper.logFailure(error) : Effect.void
  }
}
