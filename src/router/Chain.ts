/** CloudLlm → LocalEvaluator → RuleBased → FallbackNoOp: from its entry, a firing goes down the chain until one answers. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Breaker } from "../../schema/Daemon.ts"
import type { DecisionBackendResult, DecisionRoute } from "../../schema/Route.ts"
import { CloudLlm } from "../backends/CloudLlm.ts"
import * as FallbackNoOp from "../backends/FallbackNoOp.ts"
import { LocalEvaluator } from "../backends/LocalEvaluator.ts"
import { RuleBased } from "../backends/RuleBased.ts"
import { Settings } from "../Settings.ts"
import * as Link from "./Link.ts"
import type { Routing } from "./Router.ts"

export class Chain extends Context.Service<
  Chain,
  {
    /** Never fails. It returns an `Exit` when the answer is there at once, and otherwise the slow work that will give it. */
    readonly decide: (routing: Routing, question: Link.Question) => Effect.Effect<DecisionBackendResult>
    readonly breakers: Effect.Effect<ReadonlyArray<Breaker>>
  }
>()("dipecs/Chain") {}

type Backends = CloudLlm | LocalEvaluator | RuleBased

const local = { isLocal: true, deadlineMs: 250, callsInFlight: 256, backoffMs: 0 }

export const make: Effect.Effect<Chain["Service"], never, Backends | Scope.Scope> = Effect.gen(function* () {
  const { cloud_llm } = yield* Settings
  const [cloudLlm, localEvaluator, ruleBased] = yield* Effect.all([CloudLlm, LocalEvaluator, RuleBased])

  const specs: ReadonlyArray<Link.Spec> = [
    {
      name: "CloudLlm",
      isLocal: false,
      deadlineMs: cloud_llm.deadline_secs * 1000,
      callsInFlight: cloud_llm.calls_in_flight,
      backoffMs: 500,
      decide: ({ context }, note) => cloudLlm.decide(context, note)
    },
    {
      name: "LocalEvaluator",
      ...local,
      decide: ({ context, device, isHeld }) => localEvaluator.decide(context, device, isHeld)
    },
    { name: "RuleBased", ...local, decide: ({ context, device, isHeld }) => ruleBased.decide(context, device, isHeld) }
  ]
  const links = yield* Effect.forEach(specs, Link.make)
  const indexOf = (route: DecisionRoute): number => links.findIndex((link) => link.route === route)

  const from = (index: number, question: Link.Question, mayEscalate: boolean): Effect.Effect<DecisionBackendResult> => {
    const { attempts } = question
    const link = links[index]
    if (link === undefined) {
      attempts.push({ backend: "FallbackNoOp", outcome: "answered", latency_us: 0 })
      return Effect.succeed({ route: "FallbackNoOp", attempts, batch: FallbackNoOp.answer })
    }
    return Effect.flatMapEager(link.ask(question), (batch) => {
      if (batch === null) return from(index + 1, question, false)
      if (!(mayEscalate && batch.unsure)) return Effect.succeed({ route: link.route, attempts, batch })
      attempts.push({ backend: link.route, outcome: "escalated", latency_us: attempts.pop()?.latency_us ?? 0 })
      return from(indexOf("CloudLlm"), question, false)
    })
  }

  return {
    breakers: Effect.forEach(links, ({ breaker, route }) =>
      Effect.map(breaker, (state) => ({
        backend: route,
        state: route === "CloudLlm" && cloudLlm.availability?.() === "not_configured" ? "not_configured" : state
      }))
    ),
    decide: ({ entry, mayEscalate }, question) => from(indexOf(entry), question, mayEscalate)
  }
})

export const layer: Layer.Layer<Chain, never, Backends> = Layer.effect(Chain, make)
