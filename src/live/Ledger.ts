/** Commits rounds to the keeper. What a failing keeper did not take waits in memory, and goes with the next commit. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Keeper from "../Keeper.ts"
import { append, type Round } from "./Round.ts"

/** With this many events and records unkept, no more are taken. It is weeks of one person's use. */
const maxUnkept = 100_000

/** Each try costs as much as the backlog is long, so a long one is tried less often. */
const waitMs = (unkept: number): number => Math.floor(unkept / 1000) * 100

const empty = (): Pick<Round, keyof Keeper.Commit> => ({
  devices: new Map(),
  records: [],
  outcomes: new Map(),
  positions: new Map()
})

export class Ledger {
  /** Why the last commit failed, if it did. */
  failure: Keeper.KeeperError | null = null
  unkept = 0
  #nextTryMs = 0
  #backlog = empty()
  readonly #keeper: Keeper.Keeper["Service"]

  constructor(keeper: Keeper.Keeper["Service"]) {
    this.#keeper = keeper
  }

  /** Why no more events can be taken, if that is so. */
  get refusal(): Keeper.KeeperError | null {
    return this.unkept >= maxUnkept ? this.failure : null
  }

  commit(round: Round, isUrgent: boolean): Effect.Effect<Exit.Exit<void, Keeper.KeeperError>> {
    const commit = this.#backlog
    for (const [device, applied] of round.devices) {
      append(commit.devices, device, applied)
      for (const { input } of applied) this.unkept += input._tag === "Events" ? Math.max(input.arrivals.length, 1) : 1
    }
    for (const [device, outcomes] of round.outcomes) append(commit.outcomes, device, outcomes)
    for (const [source, cursor] of round.positions) commit.positions.set(source, cursor)
    for (const record of round.records) commit.records.push(record)
    this.unkept += round.records.length
    if (this.failure && round.nowMs < this.#nextTryMs && !isUrgent) return Effect.succeed(Exit.fail(this.failure))

    return Keeper.guarded(() => this.#keeper.keep(commit)).pipe(
      Effect.tap(() => {
        const recovered = this.failure !== null
        ;[this.failure, this.unkept, this.#backlog] = [null, 0, empty()]
        return recovered ? Effect.logInfo("dipecs is storing again, and lost nothing") : Effect.void
      }),
      Effect.tapError((error) => {
        const isNews = this.failure === null
        ;[this.failure, this.#nextTryMs] = [error, round.nowMs + waitMs(this.unkept)]
        return isNews ? Keeper.logFailure(error) : Effect.void
      }),
      Effect.exit
    )
  }
}
