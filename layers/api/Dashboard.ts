/** The dashboard's part of the server: its files, its endpoints, and the check of where a request comes from. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import { Api } from "../../schema/Api.ts"
import { Daemon } from "../daemon/Daemon.ts"
import * as Timeline from "../store/Timeline.ts"
import * as Views from "../store/Views.ts"
import { unavailable } from "./Operations.ts"
import * as Origins from "./Origins.ts"
import * as Page from "./Page.ts"
import * as SignIn from "./SignIn.ts"

/** The name of the recording that the store holds, if it is one. */
export const Recording = Context.Reference<string | null>("dipecs/api/Recording", { defaultValue: () => null })

const views = HttpApiBuilder.group(
  Api,
  "dashboard",
  Effect.fnUntraced(function* (handlers) {
    const [daemon, { invite }, recording] = [yield* Daemon, yield* SignIn.SignIn, yield* Recording]
    const store = yield* Effect.context<SqlClient>()
    const read = <A>(query: Views.Query<A>): ReturnType<typeof unreadable<A, never>> =>
      unreadable(Effect.provideContext(query, store))
    const [unreadable, unstored] = [unavailable("The store could not be read"), unavailable("It could not be stored")]
    return handlers.handleAll({
      overview: ({ query }) =>
        read(Effect.map(Views.devices(query.prefix ?? ""), (found) => ({ recording, ...found }))),
      recent: ({ query }) => read(Views.recent(query.device)),
      timeline: ({ query }) => read(Timeline.of(query)),
      scores: ({ query }) => read(Views.scores(query.days, query.device)),
      apps: ({ query }) => read(Views.apps(query.device)),
      cloud: ({ query }) => read(Views.cloud(query.fate, query.before)),
      markPrivate: ({ payload }) => unstored(daemon.setPrivate(payload.app, payload.is_private)),
      invite: () => Effect.map(invite(recording === null ? ["read", "call", "admin"] : ["read"]), (code) => ({ code }))
    })
  })
)

const door = HttpApiBuilder.group(Api, "door", (handlers) =>
  Effect.map(SignIn.SignIn, ({ trade }) =>
    handlers.handle("signIn", ({ headers: { "dipecs-code": code = "" }, request }) =>
      Effect.map(trade(code, request.headers.authorization?.replace("Bearer ", "") ?? ""), (secret) => ({ secret }))
    )
  )
)

export const layer = Layer.mergeAll(views, door, Page.layer, Origins.layer).pipe(Layer.provide(SignIn.layer))
