/** The last hour's requests and tokens. A request is booked before it is sent, so neither a crash nor calls in flight can overspend. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Settings } from "../../schema/Settings.ts"
import { hourMs } from "../../schema/Time.ts"

export interface Spending {
  readonly id: number
  readonly at_ms: number
  tokens: number
}

/** A server's `Retry-After`. */
export interface Quiet {
  readonly server: string
  readonly until_ms: number
}

type Limits = Pick<Settings["cloud_llm"], "requests_per_hour" | "tokens_per_hour">

/** Where spending outlives the process. By default it does not. */
export const SpendingBook = Context.Reference<{
  readonly recent: ReadonlyArray<Spending>
  /** Others may share the book. If they have left no room, it returns what it holds instead. */
  readonly add: (spending: Spending, limits: Limits) => Effect.Effect<ReadonlyArray<Spending> | void, unknown>
  readonly correct: (spending: Spending) => Effect.Effect<unknown, unknown>
  readonly quiet?: Quiet | undefined
  readonly keepQuiet?: (quiet: Quiet) => Effect.Effect<unknown, unknown>
}>("dipecs/SpendingBook", { defaultValue: () => ({ recent: [], add: () => Effect.void, correct: () => Effect.void }) })

export const usageOf = (spendings: ReadonlyArray<Spending>, nowMs: number): { requests: number; tokens: number } => {
  const lastHour = spendings.filter(({ at_ms }) => Math.abs(nowMs - at_ms) < hourMs)
  return { requests: lastHour.length, tokens: lastHour.reduce((sum, { tokens }) => sum + tokens, 0) }
}

export class Budget {
  #spendings: Array<Spending>

  constructor(recent: ReadonlyArray<Spending>) {
    this.#spendings = [...recent]
  }

  allows(tokens: number, { requests_per_hour, tokens_per_hour }: Limits, nowMs: number): boolean {
    const used = usageOf(this.#spendings, nowMs)
    return used.requests < requests_per_hour && used.tokens + tokens <= tokens_per_hour
  }

  /** Its tokens are an estimate until the caller corrects them. */
  book(tokens: number, nowMs: number): Spending {
    const spending = { id: Math.floor(Math.random() * 2 ** 53), at_ms: nowMs, tokens }
    this.#spendings = [...this.#spendings.filter(({ at_ms }) => nowMs - at_ms < hourMs), spending]
    return spending
  }
}
