import { build } from "esbuild"
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { node, root, scratch } from "./processes.ts"

it.each([
  ["embed", /^(next: \w+\n){2,}next: maps\n$/],
  ["custom-backend", /PreWarmProcess pkg:org.example.chat: Completed\nReleaseMemory pkg:\S+: unknown_target\n$/],
  ["custom-executor", /^trimming the cache of local\nearly: effective\nfinal: no_effective_action\n$/]
])("runs the example %s", (name, output) => {
  expect(node([`examples/${name}.ts`])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(output)
  })
})

it("shows the embedding example in the README as it is", () => {
  const example = readFileSync(join(root, "examples/embed.ts"), "utf8")
  expect(readFileSync(join(root, "README.md"), "utf8")).toContain(example.slice(example.indexOf("import")))
})

it.each(["dipecs", "dipecs/schema", "dipecs/cloud", "dipecs/testing"])("%s loads no Node module", async (entry) => {
  const options = { bundle: true, platform: "browser", format: "esm", write: false, logLevel: "silent" }
  const { errors } = await build({ stdin: { contents: `export * from "${entry}"`, resolveDir: root }, ...options })
  expect(errors).toEqual([])
})

it("starts nothing on import", () => {
  const program = `await import("dipecs"); await new Promise(setImmediate); console.log(process.getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind)))`
  expect(node(["--input-type=module", "-e", program]).stdout).toBe("[]\n")
})

it.each([
  ["schema/A.ts", "../src/Trace.ts"],
  ["schema/A.ts", "node:fs"],
  ["src/A.ts", "node:fs"],
  ["src/A.ts", "@effect/platform-node/NodeRuntime"],
  ["src/ingress/A.ts", "../../layers/node.ts"],
  ["src/router/A.ts", "../../schema/RawEvent.ts"],
  ["layers/A.ts", "../schema/RawEvent.ts"],
  ["web/A.ts", "../layers/api/Client.ts"],
  ["web/A.ts", "../src/live/Live.ts"],
  ["web/A.ts", "../src/Pipeline.ts"],
  ["web/A.ts", "node:fs"],
  ["layers/A.ts", "../cli/Files.ts"],
  ["layers/A.ts", "../src/policy/Authorization.ts"]
])("the linter keeps %s from importing %s", (file, module) => {
  const folder = scratch()
  cpSync(join(root, ".oxlintrc.json"), join(folder, ".oxlintrc.json"))
  mkdirSync(dirname(join(folder, file)), { recursive: true })
  writeFileSync(join(folder, file), `export { request } from "${module}"\n`)
  expect(node([join(root, "node_modules/oxlint/bin/oxlint")], { cwd: folder }).stdout).toContain(
    "no-restricted-imports"
  )
})
