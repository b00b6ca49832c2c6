/** Lengths of time, in the milliseconds that the protocol counts in. */
export const minuteMs = 60_000
export const hourMs = 60 * minuteMs
export const dayMs = 24 * hourMs
