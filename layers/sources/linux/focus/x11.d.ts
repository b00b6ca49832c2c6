/** The part of the package that is used. It brings no types. */
declare module "x11" {
  import type { EventEmitter } from "node:events"
  import type { Duplex } from "node:stream"

  /** Returning true says that an error was handled. */
  type Reply<A> = (error: Error | null | undefined, value: A) => boolean

  export interface Client extends EventEmitter {
    atoms: Record<string, number>
    InternAtom(onlyIfExists: boolean, name: string, reply: Reply<number>): void
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void
    GetProperty(
      remove: 0,
      window: number,
      property: number,
      anyType: 0,
      offset: number,
      words: number,
      reply: Reply<{ data: Buffer } | undefined>
    ): void
  }

  interface Options {
    display: string
    stream: Duplex
    /** Undefined, if the key is there, has the cookie looked up. */
    auth: { name: string; data: string } | undefined
    disableBigRequests: boolean
  }

  const x11: {
    eventMask: { PropertyChange: number }
    createClient(options: Options, ready: Reply<{ screen: Array<{ root: number }> }>): Client
  }
  export default x11
}
