/** How much of its last uploads a device has taken. Row ids cannot tell that for an upload longer than `RecentRows`. */
import * as Schema from "effect/Schema"
import { Count } from "../../schema/Primitives.ts"
import * as Mutable from "./Mutable.ts"

const capacity = 256

/** An upload's digest, and the place of one batch in it. Parts come in order. */
export const UploadPart = Schema.Struct({ upload: Count, index: Count })
export type UploadPart = typeof UploadPart.Type

/** The last part taken of each upload, from the oldest on. */
export const State = Mutable.map(Count, Count)

/** Remembers a part, and says whether it is new. */
export const admit = (uploads: typeof State.Type, { index, upload }: UploadPart): boolean => {
  if (index <= (uploads.get(upload) ?? -1)) return false
  uploads.delete(upload)
  uploads.set(upload, index)
  if (uploads.size > capacity) uploads.delete(uploads.keys().next().value ?? upload)
  return true
}
