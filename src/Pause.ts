/** While this says so, firings are learned and traced, but run no action and ask no cloud model. */
import * as Context from "effect/Context"

export const Pause = Context.Reference<{ readonly isPaused: () => boolean }>("dipecs/Pause", {
  defaultValue: () => ({ isPaused: () => false })
})
