/** The transport that a manifest's endpoint names. A socket's relative path starts from `folder`. */
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { resolve } from "node:path"
import type * as Aci from "../../../schema/Aci.ts"
import type { AciError } from "../AciError.ts"
import * as Http from "./Http.ts"
import * as Socket from "./Socket.ts"

const scheme = "unix:"

export const serve = (endpoint: string, call: Aci.Call, folder = "."): Effect.Effect<string, AciError, Scope.Scope> =>
  endpoint.startsWith(scheme)
    ? Socket.serve(resolve(folder, endpoint.slice(scheme.length)), call)
    : Http.serve(endpoint, call)

export const connect = (endpoint: string, folder = "."): Effect.Effect<Aci.Call, never, Scope.Scope> =>
  endpoint.startsWith(scheme) ? Socket.connect(resolve(folder, endpoint.slice(scheme.length))) : Http.connect(endpoint)
