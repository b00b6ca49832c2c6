import * as Effect from "effect/Effect"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { Answer } from "../../src/backends/Backend.ts"

/** A backend that gives its replies in order and then repeats the last. It fits each of the backend services. */
export class ScriptedBackend<E = never> {
  readonly asked: Array<StructuredContext> = []
  readonly #replies: ReadonlyArray<Effect.Effect<Answer, E>>

  constructor(...replies: ReadonlyArray<Effect.Effect<Answer, E>>) {
    this.#replies = replies
  }

  decide(context: StructuredContext): Effect.Effect<Answer, E> {
    const reply = this.#replies[this.asked.length] ?? this.#replies.at(-1)
    this.asked.push(context)
    return reply ?? Effect.succeed({ intents: [] })
  }
}
