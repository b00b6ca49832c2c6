/** Runs a tool chain. Each step, and each undoing, is a call of its own, which the policy judges. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Aci from "../../../schema/Aci.ts"
import type { Step } from "../../../schema/Chain.ts"
import { valueAt } from "../../config/Keys.ts"
import * as Json from "../Json.ts"
import * as Wire from "../transport/Wire.ts"

export interface Tools {
  readonly find: (id: string) => Aci.Offer | undefined
  readonly call: (id: string, params: unknown, isUndo?: true) => Effect.Effect<Aci.Response>
}

/** One pass, so that a result which holds a reference stays data. */
const filled = (value: unknown, at: (path: string) => unknown): unknown => {
  if (Array.isArray(value)) return value.map((item) => filled(item, at))
  if (!Predicate.isObject(value)) return value
  return typeof value.$from === "string" ? at(value.$from) : Record.map(value, (item) => filled(item, at))
}

interface Undoing {
  readonly step: number
  readonly state: string
  readonly error?: Aci.Response["error"]
}

const told = ({ error, state, step }: Undoing): string =>
  state === "undone"
    ? ` Step ${step} was undone.`
    : ` Step ${step} stays done: ${error ? `undoing it failed (${error.code})` : "it has no undo"}.`

export const run: (steps: ReadonlyArray<Step>, params: unknown, tools: Tools) => Effect.Effect<Aci.Response> =
  Effect.fnUntraced(function* (steps, params, { call, find }) {
    const absent = steps.flatMap(({ action, undo }) => [action, undo?.action ?? action]).find((id) => !find(id))
    if (absent) return Aci.error("unknown_action", `No granted provider offers ${absent}, so no step was run.`)
    const results: Array<unknown> = []

    const take = (step: Omit<Step, "undo">, isUndo?: true): Effect.Effect<Aci.Response> => {
      let lacking: string | undefined
      // Many references to one large result would come to gigabytes.
      let room = Aci.maxMessageBytes
      const given = filled(step.params ?? {}, (path) => {
        const found = valueAt({ params, steps: results }, path)
        if (found === undefined) lacking ??= path
        else if (room >= 0) room -= Json.bytesOf(found)
        return found
      })
      if (lacking === undefined) return room < 0 ? Effect.succeed(Wire.tooLarge) : call(step.action, given, isUndo)
      const why = results.some((result) => Predicate.hasProperty(result, "simulated"))
        ? ": a step was only simulated"
        : ""
      return Effect.succeed(Aci.error("bad_params", `There is no value at ${lacking}${why}.`))
    }

    const undo = Effect.fnUntraced(function* ({ action, undo: own }: Step, step: number) {
      const declared = find(action)?.undo
      if (!own && !declared) return { step, state: "has_no_undo" }
      const { error } = yield* own ? take(own, true) : call(declared ?? "", results[step] ?? {}, true)
      return { step, state: error ? "undo_failed" : "undone", error }
    })

    let bytes = 0
    for (const [step, each] of steps.entries()) {
      const response = yield* take(each)
      if (response.error === undefined) results.push(response.data)
      // Its caller could not be given the results, and would take the chain for failed.
      const { code, error } = (bytes += Json.bytesOf(response.data)) > Json.maxDataBytes ? Wire.tooLarge : response
      if (error === undefined) continue
      const done = [...steps.slice(0, results.length).entries()].toReversed()
      const earlier = yield* Effect.forEach(done, ([index, taken]) => undo(taken, index))
      const message = `Step ${step} (${each.action}) failed: ${error.message}${earlier.map(told).join("")}`
      return { code, error: { code: error.code, message, detail: { step, cause: error.detail, earlier } } }
    }
    return Aci.ok({ steps: results })
  })
