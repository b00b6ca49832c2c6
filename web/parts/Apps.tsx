/** How an app looks: all that is known of one is its id. */
import type { VNode } from "preact"
import type { Forecast } from "../../schema/Intent.ts"
import * as Story from "../../src/explain/Story.ts"

const vague = /^(?:android|apps?|client|desktop|exe|main|mobile|\d*)$/i

export const nameOf = (app: string): string => app.split(".").findLast((part) => !vague.test(part)) ?? app

export const colorOf = (app: string): string =>
  `oklch(0.53 0.13 ${[...app].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0) * 137) % 359, 0)})`

export const Avatar = ({ app }: { readonly app: string }): VNode => (
  <span class="avatar" style={{ background: colorOf(app) }} aria-hidden="true">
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
