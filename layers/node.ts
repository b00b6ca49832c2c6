/** `dipecs/node`: the layers that need Node. */
export * as NdjsonTrace from "./trace/NdjsonTrace.ts"
