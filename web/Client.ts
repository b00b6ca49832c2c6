/** The client that is derived from the API, with this browser's token. */
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import { Api } from "../schema/Api.ts"

/** Storage is for this origin alone, where a cookie would go to every port of loopback. */
const key = "dipecs.token"

export const token = (): string | null => localStorage.getItem(key)

export const setToken = (secret: string | null): void => {
  if (secret === null) localStorage.removeItem(key)
  else localStorage.setItem(key, secret)
  // The browser tells only the other tabs.
  dispatchEvent(new Event("storage"))
}

export const api = Effect.runSync(
  HttpApiClient.make(Api, {
    baseUrl: new URL(".", location.href).href.slice(0, -1),
    transformClient: HttpClient.mapRequest((request) => HttpClientRequest.bearerToken(request, token() ?? ""))
  }).pipe(Effect.provide(FetchHttpClient.layer))
)

export interface Failure {
  readonly _tag: string
  readonly message: string
}

export const isUnreachable = ({ _tag }: Failure): boolean => _tag === "HttpClientError"

export const inWords = (failure: Failure): string =>
  isUnreachable(failure) ? "The daemon did not answer." : failure.message
