/** Adds up the switches of all devices: the last fifth of each one's, and all of them by day of use. */
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { Decision } from "../../schema/Trace.ts"
import { marks } from "../../src/habits/Marks.ts"
import * as Score from "../../src/habits/Score.ts"

const tests = Object.values(marks)
const names = Object.keys(marks)

/** A switch is kept as one small number: a bit for each mark, and above those its pre-warms. */
const pack = (outcome: Score.Outcome): number =>
  tests.reduce((bits, test, bit) => bits | (Number(test(outcome)) << bit), outcome.prewarms << tests.length)

/** In percent. */
export interface Hits {
  readonly hit_at_1: number
  readonly hit_at_3: number
}

/** `covered` is in percent of the cold launches, and `cost` is pre-warms for each. Both are null if there was none. */
export interface Figures extends Hits {
  readonly switches: number
  readonly baselines: { readonly previous_app: Hits; readonly most_used: Hits }
  readonly cold_launches: number
  readonly covered: number | null
  readonly prewarms: number
  readonly cost: number | null
}

export interface Period extends Figures {
  readonly first_day: number
  readonly last_day: number
  readonly users: number
}

export interface Evaluation extends Figures {
  readonly users: number
  readonly switches_total: number
  readonly growth: ReadonlyArray<Period>
}

const figures = (switches: ReadonlyArray<number>): Figures => {
  const count = (mark: keyof typeof marks): number => {
    const bit = names.indexOf(mark)
    return switches.reduce((sum, bits) => sum + ((bits >> bit) & 1), 0)
  }
  const hits = (guess: "hits" | "previous" | "most_used"): Hits => ({
    hit_at_1: Score.percent(count(`${guess}_1`), switches.length),
    hit_at_3: Score.percent(count(`${guess}_3`), switches.length)
  })
  const cold = count("cold")
  const prewarms = switches.reduce((sum, bits) => sum + (bits >> tests.length), 0)
  return {
    switches: switches.length,
    ...hits("hits"),
    baselines: { previous_app: hits("previous"), most_used: hits("most_used") },
    cold_launches: cold,
    covered: cold > 0 ? Score.percent(count("covered"), cold) : null,
    prewarms,
    cost: cold > 0 ? Math.round((100 * prewarms) / cold) / 100 : null
  }
}

/** The first day of each period: 1, 2 to 3, 4 to 7, the second week, and then twice as long each time. */
const firstDay = (period: number): number => [1, 2, 4][period] ?? 7 * 2 ** (period - 3) + 1

interface Device {
  readonly score: Score.State
  readonly switches: Array<number>
  /** Where in `switches` each period starts. */
  readonly starts: Array<number>
}

/** What was pre-warmed before the first scored switch is not its cost. */
const lastFifth = ({ switches }: Device): Array<number> =>
  switches
    .slice(Math.max(1, Math.floor(switches.length * 0.8)))
    .map((bits, at) => (at === 0 ? bits % 2 ** tests.length : bits))

export class Scoreboard {
  readonly #devices = new Map<DeviceId, Device>()
  readonly #observe: ReturnType<typeof Score.observer>

  constructor(settings: Settings) {
    this.#observe = Score.observer(settings)
  }

  add(decision: Decision): void {
    const device = this.#devices.getOrInsertComputed(decision.device_id, () => ({
      score: Score.initial(),
      switches: [],
      starts: []
    }))
    for (const outcome of this.#observe(device.score, decision)) {
      if (outcome.day_of_use >= firstDay(device.starts.length)) device.starts.push(device.switches.length)
      device.switches.push(pack(outcome))
    }
  }

  evaluation(): Evaluation {
    const devices = [...this.#devices.values()]
    const most = (of: (device: Device) => number): number => devices.reduce((max, each) => Math.max(max, of(each)), 0)
    const days = most(({ score }) => score.days_of_use)
    const growth = Array.from({ length: most(({ starts }) => starts.length) }, (_, period): Period => {
      const reached = devices.filter(({ starts }) => period < starts.length)
      return {
        first_day: firstDay(period),
        last_day: Math.min(firstDay(period + 1) - 1, days),
        users: reached.length,
        ...figures(reached.flatMap(({ starts, switches }) => switches.slice(starts[period], starts[period + 1])))
      }
    })
    return {
      ...figures(devices.flatMap(lastFifth)),
      users: devices.filter(({ switches }) => switches.length > 1).length,
      switches_total: devices.reduce((sum, { switches }) => sum + switches.length, 0),
      growth
    }
  }
}
