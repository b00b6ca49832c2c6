/** The dashboard in Chromium, on a store of a million decisions: how soon each view shows, and what that costs the pipeline. */
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import type { Page } from "playwright-core"
import { Rows } from "../../layers/testing.ts"
import { launch } from "../Chromium.ts"
import { cli, type DaemonProcess } from "../DaemonProcess.ts"
import type { Figure } from "../Measure.ts"
import * as Recording from "../Recording.ts"
import { busy, fill } from "./LargeStore.ts"
import { medianOf, seconds, withDaemon } from "./Trial.ts"

/** Each view's address, and what it shows only once it has its data. */
const views = {
  Timeline: ["timeline?", ".lanes canvas"],
  "Timeline, a month": ["timeline?span=2592000000&", ".lanes canvas"],
  "Timeline, a month, filtered": ["timeline?span=2592000000&route=CloudLlm&", ".lanes canvas"],
  Decision: [`decision/${busy}-1000?`, ".story"],
  Benefit: ["benefit?", ".chart canvas"],
  "Benefit, 10,000 devices": ["benefit?of=all&", ".chart canvas"],
  Privacy: ["privacy?", "main:has(.apps li) .fates"],
  Capabilities: ["capabilities?", ".offer"],
  Now: ["now?", ".front"]
} as const

/** On the page's own clock, up to the frame that shows it. With no address, it is from the start of loading. */
const shownAfter = (page: Page, selector: string, address?: string): Promise<number> =>
  page.evaluate(
    async ([wanted, hash]) => {
      const startMs = hash ? performance.now() : 0
      if (hash) location.hash = hash
      do await new Promise(requestAnimationFrame)
      while (!document.querySelector(wanted))
      return performance.now() - startMs
    },
    [selector, address] as const
  )

/** It goes by way of another view, so that nothing is on the page already. */
const visit = async (page: Page, [path, selector]: readonly [string, string]): Promise<number> => {
  await shownAfter(page, "main > .loaded .empty:only-child", `#/decision/none-1?device=${busy}`)
  return shownAfter(page, selector, `#/${path}device=${busy}`)
}

/** With loading and signing in. */
export const firstView = async (daemon: DaemonProcess, page: Page): Promise<number> => {
  const { body } = await daemon.call<{ code: string }>("/v1/sign-in-codes", { method: "POST" })
  await page.goto("about:blank")
  await page.goto(`${daemon.url}/#code=${body.code}`, { waitUntil: "commit" })
  return shownAfter(page, ".front")
}

/** Sorted times from a switch of app until it is stored, at 50 a second. */
const uploads = async (daemon: DaemonProcess): Promise<Array<number>> => {
  const times: Array<Promise<number>> = []
  for (let serial = 0; serial < 500; serial++, await setTimeout(20)) {
    const row = Rows.foreground(Date.now(), `org.example.app${serial % 3}`)
    const body = Recording.envelope(`live${serial % 10}`, row, Date.now())
    times.push(seconds(() => daemon.call("/v1/events", { body })))
  }
  return (await Promise.all(times)).map((time) => 1000 * time).sort((a, b) => a - b)
}

const trial = async (daemon: DaemonProcess, page: Page): Promise<Array<Figure>> => {
  const figures: Array<Figure> = []
  const storing = async (when: string): Promise<void> => {
    const times = await uploads(daemon)
    for (const share of [50, 99])
      figures.push([`an upload ${when}, p${share}`, times[(times.length * share) / 100] ?? NaN, "ms"])
  }

  await firstView(daemon, page)
  for (const [name, view] of Object.entries(views))
    figures.push([name, await medianOf(5, () => visit(page, view)), "ms"])

  await page.goto("about:blank")
  await uploads(daemon)
  await storing("with no page")
  await page.goto(`${daemon.url}/#/now?device=live0`)
  await storing("while Now follows it")
  const done = new AbortController()
  const browsing = (async () => {
    while (!done.signal.aborted)
      for (const view of Object.values(views)) await Promise.all([visit(page, view), setTimeout(1000)])
  })()
  await storing("with a view a second")
  done.abort()
  await browsing
  return figures
}

export async function* measure(): AsyncGenerator<Figure> {
  yield ["scripts, compressed", gzipSync(readFileSync(join(cli, "../../web/main.js"))).length / 1000, "KB"]
  const browser = await launch()
  try {
    const page = await browser.newPage()
    yield* await withDaemon(
      ["http"],
      { DIPECS_STORE_MAX_MB: "8192" },
      (daemon) => trial(daemon, page),
      (folder) => fill(folder, 1_000_000)
    )
  } finally {
    await browser.close()
  }
}
