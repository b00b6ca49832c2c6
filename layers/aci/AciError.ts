import * as Schema from "effect/Schema"

/** A provider cannot be served as it was declared. */
export class AciError extends Schema.TaggedError<AciError>()("AciError", { message: Schema.String }) {}

export const cannot =
  (what: string) =>
  (cause: unknown): AciError =>
    new AciError({ message: `Cannot ${what}: ${cause instanceof Error ? cause.message : String(cause)}` })
