/** What a switch of app counts toward. `evaluate` and the store both add these up. */
import type { Outcome } from "./Score.ts"

export const marks = {
  hits_1: ({ forecast_rank }) => forecast_rank < 1,
  hits_3: ({ forecast_rank }) => forecast_rank < 3,
  previous_1: ({ recency_rank }) => recency_rank < 1,
  previous_3: ({ recency_rank }) => recency_rank < 3,
  most_used_1: ({ usage_rank }) => usage_rank < 1,
  most_used_3: ({ usage_rank }) => usage_rank < 3,
  cold: ({ is_cold }) => is_cold,
  covered: ({ is_covered }) => is_covered
} satisfies Record<string, (outcome: Outcome) => boolean>
