/** The machine's Chromium, kept off the network. The tests use it too. */
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { type Browser, chromium } from "playwright-core"

export const launch = (): Promise<Browser> => {
  const executablePath = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync)
  if (executablePath === undefined) throw new Error("This needs chromium on the PATH.")
  return chromium.launch({
    executablePath,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--disable-gpu"
    ]
  })
}
