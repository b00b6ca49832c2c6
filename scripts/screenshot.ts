// Takes the README's picture of the sample day.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { launch } from "../bench/Chromium.ts"
import { cli, environment } from "../bench/DaemonProcess.ts"

const demo = spawn(process.execPath, [cli, "replay", "examples/sample-day.jsonl", "--serve"], {
  env: environment("/nonexistent")
})
const browser = await launch()
for await (const line of createInterface(demo.stdout)) {
  if (!line.includes("#code=")) continue
  const page = await browser.newPage({ viewport: { width: 1200, height: 730 }, timezoneId: "UTC" })
  await page.goto(line)
  await page.getByRole("link", { name: "Timeline" }).click()
  await page.locator(".lanes canvas").waitFor()
  await page.screenshot({ path: "docs/dashboard.png" })
  break
}
await browser.close()
demo.kill()
await once(demo, "exit")
