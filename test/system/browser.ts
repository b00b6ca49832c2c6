import axe from "axe-core"
import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { launch } from "../../bench/Chromium.ts"

let browser
beforeAll(async () => void (browser = await launch()))
afterAll(() => browser?.close())

/** A fresh browser at a link. The test fails on any error in its console but the `expected`, and on a request to elsewhere. */
export const visit = async (link, expected = /^$/) => {
  const page = await browser.newPage()
  const errors = []
  page.setDefaultTimeout(15_000)
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()))
  page.on("pageerror", (error) => errors.push(error.message))
  page.on("request", (request) => request.url().startsWith(new URL(link).origin) || errors.push(request.url()))
  onTestFinished(async () => {
    await page.close()
    expect(errors.filter((error) => !expected.test(error))).toEqual([])
  })
  await page.goto(link)
  return Object.assign(page, {
    view: (name) => page.getByRole("navigation").getByRole("link", { name }).click(),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    shows: (text) => page.getByText(text).first().waitFor()
  })
}

/** Light and wide, then dark and as narrow as a phone. */
export const expectAccessible = async (page) => {
  await page.evaluate(axe.source)
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280]
  ]) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width, height: 800 })
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })")
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical")
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id} ${html}`))).toEqual([])
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width)
  }
}
