import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { onTestFinished } from "vitest"

export const root = resolve(import.meta.dirname, "..")
export const cli = join(root, "dist/cli/main.js")

export const run = (command, args, options = {}) =>
  spawnSync(command, args, { encoding: "utf8", maxBuffer: 2 ** 28, cwd: root, ...options })
export const node = (args, options) => run(process.execPath, args, options)
export const dipecs = (args, options) => node([cli, ...args], options)

/** An empty folder that goes when the test ends. */
export const scratch = () => {
  const folder = mkdtempSync(join(tmpdir(), "dipecs-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")
export const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
