/** Builds the stages for one run. Where the program already provides a stage, that one is used in place of the default. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as ScopedRef from "effect/ScopedRef"
import type { Breaker } from "../schema/Daemon.ts"
import type * as Protocol from "../schema/Settings.ts"
import * as Executor from "./actions/Executor.ts"
import * as AirGap from "./airgap/AirGap.ts"
import { CloudLlm } from "./backends/CloudLlm.ts"
import { LocalEvaluator } from "./backends/LocalEvaluator.ts"
import { RuleBased } from "./backends/RuleBased.ts"
import * as Standard from "./backends/Standard.ts"
import * as Step from "./device/Step.ts"
import * as Habits from "./habits/Habits.ts"
import * as Ingress from "./ingress/Ingress.ts"
import * as Keeper from "./Keeper.ts"
import * as Policy from "./policy/Policy.ts"
import * as Chain from "./router/Chain.ts"
import * as Router from "./router/Router.ts"
import { Settings } from "./Settings.ts"
import * as Trace from "./Trace.ts"
import * as Windows from "./Windows.ts"

const stage = <I, S, R>(service: Context.Service<I, S>, standard: Layer.Layer<I, never, R>): Layer.Layer<I, never, R> =>
  Layer.unwrap(
    Effect.map(
      Effect.serviceOption(service),
      Option.match({ onNone: () => standard, onSome: (provided) => Layer.succeed(service, provided) })
    )
  )

/** The step, and the stages that it calls. None of them holds anything of a device. */
const deciding = Step.layer.pipe(
  Layer.provideMerge([
    stage(Windows.Windows, Windows.layer),
    stage(Router.Router, Router.layer),
    stage(Chain.Chain, Chain.layer),
    stage(Policy.Policy, Policy.layer),
    stage(Executor.Executor, Executor.layerSimulated)
  ]),
  Layer.provide([
    stage(CloudLlm, Standard.cloudLlm),
    stage(LocalEvaluator, Standard.localEvaluator),
    stage(RuleBased, Standard.ruleBased)
  ]),
  Layer.provide(stage(Habits.Habits, Habits.layer)),
  Layer.fresh
)

export class Controls extends Context.Service<
  Controls,
  {
    /** Builds the default stages anew under other settings. Devices carry on as they are. */
    readonly configure: (settings: Protocol.Settings) => Effect.Effect<void>
    readonly breakers: Effect.Effect<ReadonlyArray<Breaker>>
  }
>()("dipecs/Controls") {}

const configurable = Layer.effectContext(
  Effect.gen(function* () {
    const provided = yield* Effect.context<never>()
    const built = yield* ScopedRef.fromAcquire(Layer.build(deciding))
    const current = <I extends Layer.Success<typeof deciding>, S>(service: Context.Service<I, S>): S =>
      Context.getUnsafe(ScopedRef.getUnsafe(built), service)
    let step = current(Step.Step)
    return Context.make(Step.Step, {
      apply: (turn, input) => step.apply(turn, input),
      closes: (device, arrival) => step.closes(device, arrival)
    }).pipe(
      Context.add(Controls, {
        configure: (settings) =>
          ScopedRef.set(built, Layer.build(deciding)).pipe(
            Effect.provideContext(Context.add(provided, Settings, settings)),
            Effect.map(() => void (step = current(Step.Step)))
          ),
        breakers: Effect.suspend(() => current(Chain.Chain).breakers)
      })
    )
  })
)

export type Stages = Ingress.Ingress | AirGap.AirGap | Step.Step | Controls | Keeper.Keeper | Trace.Trace

export const layer: Layer.Layer<Stages> = Layer.fresh(
  Layer.mergeAll(
    stage(Ingress.Ingress, Ingress.layer),
    stage(AirGap.AirGap, AirGap.layer),
    configurable,
    stage(Keeper.Keeper, Keeper.layerMemory),
    stage(Trace.Trace, Trace.layerLog)
  )
)
