/** How an app looks: all that is known of one is its id. */
import type { VNode } from "preact"
import type { Forecast } from "../../schema/Intent.ts"
import * as Story from "../../src/explain/Story.ts"

const vague = /^(?:android|apps?|client|desktop|exe|main|mobile|\d*)$/i

export const nameOf = (app: string): string => app.split(".").findLast((part) => !vague.test(part)) ?? app

/** None is a yellow, which turns muddy at a lightness that white text needs. */
const hues = [5, 25, 45, 150, 180, 205, 230, 255, 275, 295, 320, 345]

export const colorOf = (app: string, lightness: number): string =>
  `oklch(${lightness} 0.15 ${hues[[...app].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1009, 0) % hues.length]})`

export const Avatar = ({ app }: { readonly app: string }): VNode => (
  <span class="avatar" style={{ background: colorOf(app, 0.5) }} aria-hidden="true">
    {nameOf(app)[0]}
  </span>
)

export const Prospects = ({ forecast }: { readonly forecast: Forecast }): VNode => (
  <ol class="prospects">
    {forecast.map(({ app, probability, reasons = [] }) => (
      <li key={app}>
        <Avatar app={app} />
        <div>
          <p class="row">
            <b title={app}>{nameOf(app)}</b>
            <small class="spring">{Story.ofReasons(reasons)}</small>
            <b>{Story.percent(probability)}</b>
          </p>
          <div class="meter">
            <span style={{ width: `${100 * probability}%` }} />
          </div>
        </div>
      </li>
    ))}
  </ol>
)
