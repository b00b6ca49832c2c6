/** A registry behind a guard behind a transport. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import { writePrivately } from "../../Secrets.ts"
import { type AciError, cannot } from "../AciError.ts"
import * as Endpoint from "../transport/Endpoint.ts"
import * as InProcess from "../transport/InProcess.ts"
import type { Capability } from "./Capability.ts"
import * as Guard from "./Guard.ts"
import * as Home from "./Home.ts"
import * as Registry from "./Registry.ts"

export interface Options {
  readonly name: string
  readonly capabilities: Iterable<Capability>
  /** All that its capabilities need. The user grants them to the provider as a whole. */
  readonly permissions?: ReadonlyArray<string>
  /** Who gets a session token. Only dipecs, unless given. */
  readonly callers?: ReadonlyArray<string>
}

export interface ServeOptions extends Options {
  /** `unix:PATH`, or an `http://` URL on loopback, where port 0 is any. A socket of its own, unless given. */
  readonly endpoint?: string
  /** The manifest's path. `aci/NAME.json` in dipecs's data folder, unless given. */
  readonly manifest?: string
  /** The command that starts it when it is called and not running. This same program, unless given; null for none. */
  readonly wake?: Aci.Manifest["wake"] | null
}

export interface Provider extends Pick<Registry.Registry, "list" | "register" | "unregister"> {
  /** In-process, through the guard. */
  readonly call: Aci.Call
  /** A caller's newest session token. */
  readonly tokenOf: (caller: string) => string | undefined
}

export interface Served extends Provider {
  readonly endpoint: string
  /** The manifest's path. */
  readonly manifest: string
}

const Names = Schema.Struct({ name: Aci.Name, permissions: Schema.Array(Aci.Name), callers: Schema.Array(Aci.Name) })

const namesOf = ({
  callers = [Aci.controllerName],
  name,
  permissions = []
}: Options): Effect.Effect<typeof Names.Type, AciError> =>
  Effect.mapError(Schema.decodeEffect(Names)({ callers, name, permissions }), cannot(`serve ${name}`))

const assemble = Effect.fnUntraced(function* (options: Options, publish?: (caller: string, token: string) => void) {
  const { callers, permissions } = yield* namesOf(options)
  const { route, ...registry } = yield* Registry.make(options.capabilities, permissions)
  const tokens = new Map<string, string>()
  const guarded = yield* Guard.make(route, callers, (caller, token) => {
    publish?.(caller, token)
    tokens.set(caller, token)
  })
  const provider: Provider = { ...registry, call: InProcess.connect(guarded), tokenOf: (caller) => tokens.get(caller) }
  return { guarded, provider }
})

/** For this process alone: it opens no socket and writes no file. */
export const make = (options: Options): Effect.Effect<Provider, AciError, Scope.Scope> =>
  Effect.map(assemble(options), ({ provider }) => provider)

const thisProgram = (): Aci.Manifest["wake"] =>
  process.argv.length > 1 ? [process.execPath, ...process.execArgv, ...process.argv.slice(1)] : undefined

/** The manifest stays after the scope has closed, so that a controller can wake the provider. */
export const serve: (options: ServeOptions) => Effect.Effect<Served, AciError, Scope.Scope> = Effect.fnUntraced(
  function* (options) {
    const { name, permissions } = yield* namesOf(options)
    const { manifest, socket, tokenFile } = yield* Home.occupy(name, options.manifest)
    const { guarded, provider } = yield* assemble(options, (caller, token) => writePrivately(tokenFile(caller), token))
    const endpoint = yield* Endpoint.serve(options.endpoint ?? `unix:${socket}`, guarded)
    const wake = options.wake === null ? undefined : (options.wake ?? thisProgram())
    const content: Aci.Manifest = { name, permissions, endpoint, token_file: tokenFile(Aci.controllerName), wake }
    yield* Effect.try({
      try: () => writePrivately(manifest, `${JSON.stringify(content, null, 2)}\n`),
      catch: cannot("write the manifest")
    })
    return { ...provider, endpoint, manifest }
  }
)

export interface Started extends Pick<Served, "endpoint" | "list" | "manifest"> {
  readonly register: (capability: Capability) => Promise<void>
  readonly unregister: (id: string) => Promise<boolean>
  readonly stop: () => Promise<void>
}

/** `serve`, for a program that uses promises. */
export const start = async (options: ServeOptions): Promise<Started> => {
  const scope = Scope.makeUnsafe()
  const close = Scope.close(scope, Exit.void)
  const served = await Effect.runPromise(Effect.onError(Scope.provide(serve(options), scope), () => close))
  return {
    ...served,
    register: (capability) => Effect.runPromise(served.register(capability)),
    unregister: (id) => Effect.runPromise(served.unregister(id)),
    stop: () => Effect.runPromise(close)
  }
}
