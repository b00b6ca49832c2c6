/** JSON from outside. It parses at any depth, but what is too deep would overflow the stack of whatever walks or prints it. */
import * as Option from "effect/Option"
import { maxMessageBytes } from "../../schema/Aci.ts"

export const maxDepth = 64

/** Of what a response carries, with room for what surrounds it. */
export const maxDataBytes = maxMessageBytes - 1024

const parsed = Option.liftThrowable((text: string): unknown => JSON.parse(text))

/** Undefined if it is not JSON. */
export const parse = (text: string): unknown => Option.getOrUndefined(parsed(text))

export const isShallow = (value: unknown, room: number = maxDepth): boolean =>
  typeof value !== "object" ||
  value === null ||
  (room > 0 && Object.values(value).every((each) => isShallow(each, room - 1)))

export const bytesOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length
