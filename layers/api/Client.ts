/** How a command reaches the daemon of a data folder. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpClient from "effect/http/HttpClient"
import { isHttpClientError } from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Schedule from "effect/Schedule"
import { Api } from "../../schema/Api.ts"
import type { Address, DataFolder } from "../daemon/DataFolder.ts"
import { StoreError } from "../store/StoreError.ts"

export type Client = HttpApiClient.ForApi<typeof Api>

/** A daemon that is starting holds the lock before it has an address. */
const addressOf = (folder: DataFolder): Effect.Effect<Address | null, StoreError> =>
  Effect.flatMap(folder.isInUse, (isInUse) => Effect.succeed(isInUse ? folder.address : null)).pipe(
    Effect.filterOrFail(
      (address) => address !== undefined,
      () => new StoreError({ message: `Another dipecs is busy with ${folder.path}. Try again in a moment.` })
    ),
    Effect.retry({ schedule: Schedule.spaced(100), times: 60 })
  )

/** Null when none is running. */
export const connect = (folder: DataFolder): Effect.Effect<Client | null, StoreError> =>
  Effect.flatMap(addressOf(folder), (address) =>
    address === null
      ? Effect.succeed(null)
      : HttpApiClient.make(Api, {
          baseUrl: address.url,
          transformClient: HttpClient.mapRequest(HttpClientRequest.bearerToken(address.token))
        }).pipe(Effect.provide(NodeHttpClient.layerNodeHttp))
  )

/** The API's own errors are in words already. */
export const inWords = <A>(
  call: Effect.Effect<A, { readonly message: string }>
): Effect.Effect<A, { readonly message: string }> =>
  Effect.mapError(call, (error) =>
    isHttpClientError(error)
      ? { message: "The daemon stopped before it answered. A forget that it had begun is finished at its next start." }
      : error
  )
