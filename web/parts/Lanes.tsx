/** The timeline's picture: a lane for each app, and below them the decisions. */
import type { VNode } from "preact"
import type uPlot from "uplot"
import type { Timeline } from "../../schema/Dashboard.ts"
import { dayMs, minuteMs } from "../../schema/Time.ts"
import { moment } from "../../src/explain/Text.ts"
import { colorOf, nameOf } from "./Apps.tsx"
import { axis, Chart, color } from "./Chart.tsx"

const [laneHeight, barsHeight, axisHeight] = [28, 64, 28]

/** A label that is nearer to an edge than this would be cut. */
const tickRoom = 24

/** With longer steps, nearly every one has a mark. */
const crowdedStepMs = 30 * minuteMs

const paint = (chart: uPlot, { decided, effective, lanes, since_ms, step_ms }: Timeline): void => {
  const { bbox, ctx } = chart
  const x = (ms: number): number => chart.valToPos(ms, "x")
  const box = (fromMs: number, toMs: number, top: number, height: number, gap: number): void => {
    ctx.beginPath()
    ctx.roundRect(x(fromMs), top, Math.max(x(toMs) - x(fromMs) - gap, Math.min(chart.width / 200, 3)), height, 2)
    ctx.fill()
  }
  const dots = (times: ReadonlyArray<number>, y: number, fill: string): void => {
    ctx.fillStyle = color(fill)
    ctx.beginPath()
    for (const ms of times) {
      ctx.moveTo(x(ms), y)
      ctx.arc(x(ms), y, Math.min(chart.width / 200, step_ms > crowdedStepMs ? 1.5 : 2.5), 0, 2 * Math.PI)
    }
    ctx.fill()
  }
  const heaviest = Math.max(...lanes.flatMap(({ uses }) => uses.map(([, , weight]) => weight)))
  ctx.save()
  ctx.translate(bbox.left, bbox.top)
  ctx.scale(devicePixelRatio, devicePixelRatio)
  lanes.forEach(({ acted_ms, app, notified_ms, uses }, index) => {
    const top = index * laneHeight
    ctx.fillStyle = color("line")
    ctx.fillRect(0, top + laneHeight - 1, chart.width, 1)
    ctx.fillStyle = colorOf(app, 0.62)
    for (const [fromMs, toMs, weight] of uses) {
      ctx.globalAlpha = 0.2 + 0.8 * Math.sqrt(weight / heaviest)
      box(fromMs, toMs, top + 7, 14, 0.5)
    }
    ctx.globalAlpha = 1
    dots(notified_ms, top + 3.5, "amber")
    dots(acted_ms, top + 24, "green")
  })
  const unit = (barsHeight - 8) / Math.max(...decided, 1)
  for (const [counts, fill] of [
    [decided, "faint"],
    [effective, "green"]
  ] as const) {
    ctx.fillStyle = color(fill)
    counts.forEach((count, step) => {
      const [fromMs, height] = [since_ms + step * step_ms, Math.max(count * unit, 1)]
      if (count > 0) box(fromMs, fromMs + step_ms, lanes.length * laneHeight + barsHeight - height, height, 1)
    })
  }
  ctx.restore()
}

const tickOf = (ms: number, everyMs: number): string => {
  const time = moment(ms).slice(11, everyMs < minuteMs ? 19 : 16)
  const isDay = everyMs >= dayMs || time === "00:00"
  return isDay ? new Date(ms).toLocaleDateString(undefined, { month: "short", day: "numeric" }) : time
}

interface Props {
  readonly timeline: Timeline
  readonly app: string | undefined
  readonly onApp: (app: string | undefined) => void
  readonly onZoom: (sinceMs: number, untilMs: number) => void
}

export const Lanes = ({ app, onApp, onZoom, timeline }: Props): VNode => {
  const { lanes, since_ms, until_ms } = timeline
  const zoom = (chart: uPlot): void => {
    const { left, width } = chart.select
    if (width > 4) onZoom(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"))
  }
  const values: uPlot.Axis.Values = (chart, ticks, _axis, _space, everyMs) =>
    ticks.map((ms) =>
      Math.abs(chart.valToPos(ms, "x") - chart.width / 2) > chart.width / 2 - tickRoom ? "" : tickOf(ms, everyMs)
    )
  return (
    <div class="lanes">
      <div class="names">
        {lanes.map((lane) => (
          <button
            key={lane.app}
            title={lane.app}
            style={{ height: `${laneHeight}px` }}
            aria-pressed={lane.app === app}
            onClick={() => onApp(lane.app === app ? undefined : lane.app)}
          >
            {nameOf(lane.app)}
          </button>
        ))}
        <small style={{ lineHeight: `${barsHeight}px` }}>Decisions</small>
      </div>
      <Chart
        label={`Use of apps from ${moment(since_ms)} to ${moment(until_ms)}. Its decisions are listed below.`}
        height={lanes.length * laneHeight + barsHeight + axisHeight}
        of={JSON.stringify(timeline)}
        plot={() => [
          {
            padding: [0, 0, 0, 0],
            series: [{}, { show: false }],
            axes: [axis({ size: axisHeight, space: 70, values }), { show: false }],
            cursor: { y: false, drag: { x: true, setScale: false }, points: { show: false } },
            hooks: { draw: [(chart) => paint(chart, timeline)], setSelect: [zoom] }
          },
          [
            [since_ms, until_ms],
            [0, 0]
          ]
        ]}
      />
    </div>
  )
}
