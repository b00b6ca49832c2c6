// The library as plain modules with declarations, and the command as a bundle with its bytecode, which starts four times as fast. Then the dashboard.
import { execFileSync } from "node:child_process"
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { devNull } from "node:os"
import { relative, resolve } from "node:path"
import { build as esbuild } from "esbuild"
import { build as rolldown } from "rolldown"

rmSync("dist", { recursive: true, force: true })

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], {
  stdio: "inherit"
})

// Rolldown keeps each `const`, which esbuild turns into a `var` that V8 cannot fold: a tenth of a replay's time.
const entries = {
  main: "cli/Launcher.ts",
  command: "cli/main.ts",
  "jsonl-worker": "layers/sources/formats/JsonlWorker.ts",
  "sqlite-worker": "layers/store/sqlite/Worker.ts"
}
const command = await rolldown(
  Object.entries(entries).map(([name, path]) => ({
    input: { [name]: path },
    // It would be loaded only by an HTTP client that we do not use.
    external: ["undici"],
    platform: "node",
    // Effect looks for a bundler's `import.meta.env`, which is rightly empty.
    checks: { emptyImportMeta: false },
    transform: { target: "node26" },
    output: {
      dir: "dist/cli",
      format: "cjs",
      dynamicImportInCjs: false,
      strict: true,
      comments: false,
      minify: { mangle: false }
    }
  }))
)

const page = await esbuild({
  entryPoints: ["web/main.tsx", "web/main.css", "web/index.html", "web/icon.svg"],
  outdir: "dist/web",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true
})

const main = "dist/cli/main.js"
writeFileSync(main, `#!/usr/bin/env node\n${readFileSync(main, "utf8")}`)
chmodSync(main, 0o755)
writeFileSync("dist/cli/package.json", '{ "type": "commonjs" }\n')

// The launcher's bytecode is that of all the functions that one replay runs.
const rehearsal = `const { bytecode, script } = require("./${main}")
  process.on("exit", () => fs.writeFileSync(bytecode, script.createCachedData()))`
execFileSync(process.execPath, ["--eval", rehearsal, "dipecs", "replay", "examples/sample-day.jsonl", "-o", devNull], {
  env: { XDG_CONFIG_HOME: resolve("dist") }
})

const modules = [
  ...command.flatMap(({ output }) => output.flatMap(({ moduleIds = [] }) => moduleIds.map((id) => relative(".", id)))),
  ...Object.keys(page.metafile.inputs)
]
const bundled = new Set(modules.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
const notices = [...bundled].sort().map((folder) => {
  const { license, name } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"))
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`
})
writeFileSync(
  "dist/cli/LICENSES.txt",
  `The command and its dashboard include these packages.\n\n${notices.join("\n\n")}`
)
