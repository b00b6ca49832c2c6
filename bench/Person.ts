/** An invented phone user with routines and some randomness. The benchmarks and the sample day are made of their days. */
import { Rows } from "../layers/testing.ts"

const minute = 60_000
const hour = 60 * minute
const launcher = "com.android.launcher3"

/** From which hour a routine is likely, and its apps in their usual order. */
const routines: ReadonlyArray<readonly [hour: number, apps: string]> = [
  [7, "clock weather news"],
  [8, "transit music maps"],
  [9, "mail calendar docs"],
  [12, "chat food wallet"],
  [14, "mail docs chat"],
  [17, "transit podcasts"],
  [19, "camera photos chat"],
  [21, "video browser reader"]
]

const messages: ReadonlyArray<readonly [app: string, text: string]> = [
  ["chat", "Running ten minutes late, start without me"],
  ["chat", "Sent you a file: budget-draft.xlsx"],
  ["chat", "今晚一起吃饭吗？我大概七点到"],
  ["chat", "Sent a photo"],
  ["chat", "Ты сегодня придёшь? Мы уже на месте"],
  ["mail", "Invitation: design review, Thursday at 15:00"],
  ["mail", "The notes from this morning are at https://example.org/notes"],
  ["news", "Rain is expected to clear by the weekend"],
  ["sms", "Your verification code is 480913. Do not share it."],
  ["wallet", "Payment of €12.40 with your card ending 0000"]
]

export interface Moment {
  readonly atMs: number
  readonly row: Rows.Row
}

/** Uniform in [0, 1), and the same for the same seed. */
export const seeded = (seed: number): (() => number) => {
  let state = seed
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
}

/** Endless, from a midnight on. `pace` scales every wait: 1 is a person, and less packs more into each window. */
export function* moments(midnightMs: number, seed: number, pace: number): Generator<Moment> {
  const random = seeded(seed)
  const pick = <A>(items: ReadonlyArray<A>): A | undefined => items[Math.floor(random() * items.length)]
  let now = midnightMs
  const after = (ms: number, make: (atMs: number) => Rows.Row): Moment => {
    now += Math.ceil(ms * (0.2 + 1.6 * random()) * pace)
    return { atMs: now, row: make(now) }
  }
  const open = (name: string, ms: number): Moment => after(ms, (at) => Rows.foreground(at, `org.example.${name}`))
  while (true) {
    if (pace === 1 && (now - midnightMs) % (24 * hour) < 7 * hour) now += 7 * hour - ((now - midnightMs) % (24 * hour))
    const hourOfDay = ((now - midnightMs) / hour) % 24
    const battery_pct = Math.round(Math.min(100, 136 - hourOfDay * 5.4))
    const network = random() < 0.05 ? "Offline" : hourOfDay > 8 && hourOfDay < 18 ? "Cellular" : "Wifi"
    yield after(9 * minute, (at) => Rows.system(at, { battery_pct, network }))
    const message = random() < 0.5 ? pick(messages) : undefined
    if (message)
      yield after(minute, (at) => Rows.notification(at, `org.example.${message[0]}`, message[1], { category: "msg" }))
    yield after(20_000, (at) => Rows.screen(at, "Interactive"))
    if (message && random() < 0.7) yield open(message[0], 2000)
    const routine = random() < 0.7 ? routines.findLast(([from]) => from <= hourOfDay) : pick(routines)
    for (const name of routine?.[1].split(" ") ?? []) {
      if (random() < 0.2) continue
      yield after(40_000, (at) => Rows.foreground(at, launcher))
      yield open(random() < 0.1 ? `rare${Math.floor(random() ** 2 * 40)}` : name, 2000)
    }
    yield after(minute, (at) => Rows.screen(at, "NonInteractive"))
  }
}
