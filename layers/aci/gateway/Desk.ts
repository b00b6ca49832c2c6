/** Puts the daemon's side of ACI together. The executor is needed to start the pipeline, and the rest needs the pipeline. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../../schema/Config.ts"
import type { Live } from "../../../src/live/Live.ts"
import type { Space } from "../../store/Space.ts"
import type { StoreError } from "../../store/StoreError.ts"
import * as Controller from "../controller/Controller.ts"
import * as Approvals from "./Approvals.ts"
import * as Builtin from "./Builtin.ts"
import * as Calls from "./Calls.ts"
import * as Gateway from "./Gateway.ts"
import * as Tickets from "./Tickets.ts"

export interface Desk {
  readonly controller: Controller.Controller
  readonly approvals: Approvals.Approvals
  readonly gateway: Gateway.Gateway
  readonly dismiss: Tickets.Tickets["dismiss"]
}

interface Prepared {
  readonly calls: Calls.Calls
  readonly open: (live: Live) => Effect.Effect<Desk, never, SqlClient | Scope.Scope>
}

export const prepare: (config: () => Config) => Effect.Effect<Prepared, StoreError, SqlClient | Space | Scope.Scope> =
  Effect.fnUntraced(function* (config) {
    const { list, route } = yield* Builtin.make(config)
    const controller = yield* Controller.make({ config, builtin: { capabilities: list(), call: route } })
    const calls = yield* Calls.make(config, controller)
    return {
      calls,
      open: Effect.fnUntraced(function* (live) {
        const tickets = yield* Tickets.make(live, calls)
        return {
          controller,
          approvals: yield* Approvals.make(live, calls, controller, tickets.adopt),
          gateway: yield* Gateway.make(config, live, calls, controller, tickets),
          dismiss: tickets.dismiss
        }
      })
    }
  })
