/** Builds the stages for one run. Where the program already provides a stage, that one is used in place of the default. */
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Executor from "./actions/Executor.ts"
import * as AirGap from "./airgap/AirGap.ts"
import * as CloudLlm from "./backends/CloudLlm.ts"
import * as LocalEvaluator from "./backends/LocalEvaluator.ts"
import * as RuleBased from "./backends/RuleBased.ts"
import * as Step from "./device/Step.ts"
import * as Habits from "./habits/Habits.ts"
import * as Ingress from "./ingress/Ingress.ts"
import * as Keeper from "./Keeper.ts"
import * as Policy from "./policy/Policy.ts"
import * as Chain from "./router/Chain.ts"
import * as Router from "./router/Router.ts"
import * as Trace from "./Trace.ts"
import * as Windows from "./Windows.ts"

const stage = <I, S, R>(service: Context.Service<I, S>, standard: Layer.Layer<I, never, R>): Layer.Layer<I, never, R> =>
  Layer.unwrap(
    Effect.map(
      Effect.serviceOption(service),
      Option.match({ onNone: () => standard, onSome: (provided) => Layer.succeed(service, provided) })
    )
  )

export type Stages = Ingress.Ingress | AirGap.AirGap | Step.Step | Keeper.Keeper | Trace.Trace

export const layer: Layer.Layer<Stages> = Layer.mergeAll(
  stage(Ingress.Ingress, Ingress.layer),
  stage(AirGap.AirGap, AirGap.layer),
  Step.layer,
  stage(Keeper.Keeper, Keeper.layerMemory),
  stage(Trace.Trace, Trace.layerLog)
).pipe(
  Layer.provide([
    stage(Windows.Windows, Windows.layer),
    stage(Router.Router, Router.layer),
    stage(Chain.Chain, Chain.layer),
    stage(Policy.Policy, Policy.layer),
    stage(Executor.Executor, Executor.layerSimulated)
  ]),
  Layer.provide([
    stage(CloudLlm.CloudLlm, CloudLlm.layerOff),
    stage(LocalEvaluator.LocalEvaluator, LocalEvaluator.layer),
    stage(RuleBased.RuleBased, RuleBased.layer)
  ]),
  Layer.provide(stage(Habits.Habits, Habits.layer)),
  Layer.fresh
)
