/** Whether it helps: the forecast against its baselines, what pre-warming came to, and what the daemon costs. */
import type { VNode } from "preact"
import uPlot from "uplot"
import type { DayScore } from "../../schema/Dashboard.ts"
import { dayMs } from "../../schema/Time.ts"
import * as Standing from "../../src/explain/Standing.ts"
import { megabytes, moment, number, some } from "../../src/explain/Text.ts"
import { percent } from "../../src/habits/Score.ts"
import * as Address from "../Address.ts"
import { api } from "../Client.ts"
import { useQuery } from "../Hooks.ts"
import { axis, Chart, color, Legend } from "../parts/Chart.tsx"
import { Card, Choice, Empty, Facts, Loaded, Stat } from "../parts/Elements.tsx"
import type { Shown } from "../Shown.ts"

type Days = ReadonlyArray<DayScore>

const periods = [
  ["Week", 7],
  ["Month", 30],
  ["3 months", 90]
] as const

const guesses = [
  ["dipecs", "hits", "accent"],
  ["Back to the previous app", "previous", "amber"],
  ["The most used app", "most_used", "faint"]
] as const

const dateOf = (ms: number): string =>
  new Date(ms).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" })

const byDay = (days: Days, values: uPlot.Axis.Values | undefined, top: number): Partial<uPlot.Options> => ({
  tzDate: (ms) => uPlot.tzDate(new Date(ms), "Etc/UTC"),
  cursor: { show: false },
  padding: [8, 8, 0, 0],
  scales: {
    x: { range: [(days[0]?.day_ms ?? 0) - dayMs / 2, (days.at(-1)?.day_ms ?? 0) + dayMs / 2] },
    y: { range: [0, top] }
  },
  axes: [
    axis({
      size: 28,
      space: 64,
      grid: { show: false },
      incrs: [1, 2, 4, 7, 14, 28, 56].map((count) => count * dayMs),
      values: (_, ticks) => ticks.map(dateOf)
    }),
    axis({
      size: 48,
      space: 40,
      ...(values
        ? { values }
        : {
            incrs: [1, 2, 5]
              .flatMap((digit) => [0, 1, 2, 3, 4, 5, 6].map((power) => digit * 10 ** power))
              .sort((a, b) => a - b)
          })
    })
  ]
})

const Hits = ({ days, rank }: { readonly days: Days; readonly rank: 1 | 3 }): VNode => (
  <Card
    title="How often the next app was foreseen"
    aside={
      <Choice
        label="Counts as a hit"
        options={[
          ["First guess", 1],
          ["First three", 3]
        ]}
        value={rank}
        onChoose={(top) => Address.change({ top })}
      />
    }
  >
    <Chart
      label="Hit rates by day, which the table below also has"
      height={240}
      of={JSON.stringify([days, rank])}
      plot={() => [
        {
          ...byDay(days, (_, ticks) => ticks.map((tick) => `${tick}%`), 100),
          series: [
            {},
            ...guesses.map(([, , look], index) => ({
              stroke: color(look),
              width: index === 0 ? 2.5 : 1.5,
              points: { show: days.length < 15, size: days.length < 3 ? 10 : 6, fill: color(look) }
            }))
          ]
        },
        [
          days.map(({ day_ms }) => day_ms),
          ...guesses.map(([, name]) => days.map((day) => percent(day[`${name}_${rank}`], day.switches)))
        ]
      ]}
    />
    <Legend keys={guesses.map(([text, , look]) => [text, look])} />
    <details>
      <summary>As a table</summary>
      <table>
        <thead>
          <tr>
            {["Day", "Switches", ...guesses.map(([text]) => text)].map((text) => (
              <th>{text}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.map((day) => (
            <tr>
              <td>{dateOf(day.day_ms)}</td>
              <td>{number(day.switches)}</td>
              {guesses.map(([, name]) => (
                <td>{percent(day[`${name}_${rank}`], day.switches)}%</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  </Card>
)

const Launches = ({ days }: { readonly days: Days }): VNode => (
  <Card title="Launches of apps that had gone cold" aside={<small>Simulated pre-warms count too</small>}>
    <Chart
      label="Cold launches by day, and those that were pre-warmed in time"
      height={170}
      of={days}
      plot={() => [
        {
          ...byDay(days, undefined, Math.max(...days.map(({ cold }) => cold), 1)),
          series: [
            {},
            ...["faint", "green"].map((look) => ({
              fill: color(look),
              width: 0,
              points: { show: false },
              paths: uPlot.paths.bars?.({ size: [0.7, 40], radius: 0.12 })
            }))
          ]
        },
        [days.map(({ day_ms }) => day_ms), days.map(({ cold }) => cold), days.map(({ covered }) => covered)]
      ]}
    />
    <Legend
      keys={[
        ["Pre-warmed in time", "green"],
        ["Still cold", "faint"]
      ]}
    />
  </Card>
)

const Scores = ({ days, rank }: { readonly days: Days; readonly rank: 1 | 3 }): VNode => {
  if (days.length === 0)
    return (
      <Empty title="No switch of app has been scored yet">Use the device as usual, and come back in an hour.</Empty>
    )
  const total = (name: keyof DayScore): number => days.reduce((sum, day) => sum + day[name], 0)
  const share = (part: number, whole: number): string => (whole > 0 ? `${percent(part, whole)}%` : "–")
  const rate = (name: keyof DayScore): string => share(total(name), total("switches"))
  const [cold, covered, prewarms] = [total("cold"), total("covered"), total("prewarms")]
  const wasted = Math.max(prewarms - covered, 0)
  return (
    <>
      <div class="stats">
        <Stat label="Right first time" value={rate("hits_1")}>
          of {number(total("switches"))} switches. Going back to the previous app: {rate("previous_1")}
        </Stat>
        <Stat label="In the first three" value={rate("hits_3")}>
          The three most recent apps: {rate("previous_3")}
        </Stat>
        <Stat label="Warm in time" value={share(covered, cold)}>
          {number(covered)} of {number(cold)} cold launches
        </Stat>
        <Stat label="Waste" value={share(wasted, prewarms)}>
          {number(wasted)} of {some(prewarms, "pre-warm")} met no cold launch
        </Stat>
      </div>
      <Hits days={days} rank={rank} />
      <Launches days={days} />
    </>
  )
}

export const Benefit = ({ address: { params }, device, isRecording, status }: Shown): VNode => {
  const { cloud, daemon, host, store } = status
  const days = periods.find(([, count]) => count === Number(params.days))?.[1] ?? 30
  const query = { days, device: params.of === "all" ? undefined : (device ?? undefined) }
  const scores = useQuery(() => api.dashboard.scores({ query }), [query])
  return (
    <>
      <div class="row wrap">
        <Choice label="Period" options={periods} value={days} onChoose={(count) => Address.change({ days: count })} />
        <Choice
          label="Devices"
          options={[
            ["This device", undefined],
            ["All devices", "all"]
          ]}
          value={params.of}
          onChoose={(of) => Address.change({ of })}
        />
      </div>
      <Loaded query={scores}>{(found) => <Scores days={found} rank={params.top === "3" ? 3 : 1} />}</Loaded>
      {daemon && !isRecording && (
        <Card title="What dipecs itself costs">
          <Facts
            lines={[
              [
                "Processor",
                `${Standing.cpuShare(daemon.cpu_ms, Date.now() - daemon.started_ms)} of a core since ${moment(daemon.started_ms)}`
              ],
              ["Memory", megabytes(daemon.memory_bytes)],
              ["Store", megabytes(store.bytes)],
              ...(host ? [["This machine", Standing.ofHost(host).join("; ")] as const] : []),
              ...(cloud ? [["Cloud", Standing.ofCloud(cloud)] as const] : [])
            ]}
          />
        </Card>
      )}
    </>
  )
}
