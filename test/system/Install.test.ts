// Installs the package as a user would, from what scripts/fill-cache.sh left in the cache.
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { root, run, scratch } from "../processes.ts"

const succeed = (cwd, command, ...args) => {
  const { status, stderr, stdout } = run(command, args, { cwd, env: { ...process.env, npm_config_offline: "true" } })
  expect(status, stdout + stderr).toBe(0)
  return stdout
}

const sources = {
  tarball: (folder) =>
    join(folder, succeed(folder, "npm", "pack", "--ignore-scripts", "--silent", root).trim().split("\n").at(-1)),
  "git URL": () => `git+file://${root}`
}

it.each(Object.keys(sources))("installs from the %s, replays, and runs the README's example", (source) => {
  const folder = scratch()
  writeFileSync(join(folder, "package.json"), '{"type":"module"}')
  succeed(folder, "npm", "install", sources[source](folder))

  expect(succeed(folder, "npx", "dipecs", "replay", "node_modules/dipecs/examples/sample-day.jsonl")).toContain(
    "Audit hash"
  )

  expect(readFileSync(join(folder, "node_modules/dipecs/dist/web/index.html"), "utf8")).toContain("main.js")

  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(folder, "node_modules/dipecs/README.md"), "utf8"))
  writeFileSync(join(folder, "main.ts"), example)
  cpSync(join(root, "examples/custom-backend.ts"), join(folder, "backend.ts"))
  succeed(
    folder,
    process.execPath,
    join(root, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "main.ts",
    "backend.ts"
  )
  expect(succeed(folder, process.execPath, "main.js")).toContain("next: maps")
})
