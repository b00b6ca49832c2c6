// The library as plain modules with declarations, and the command as one bundle, which starts three times as fast. Then the dashboard.
import { execFileSync } from "node:child_process"
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { build } from "esbuild"

rmSync("dist", { recursive: true, force: true })

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], {
  stdio: "inherit"
})

const { metafile } = await build({
  entryPoints: { main: "cli/main.ts", "sqlite-worker": "layers/store/sqlite/Worker.ts" },
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  // libsql is native. Undici would be loaded only by an HTTP client that we do not use.
  external: ["libsql", "undici"],
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  // Some of what is bundled is CommonJS.
  banner: { js: 'import{createRequire as makeRequire}from"node:module";const require=makeRequire(import.meta.url);' }
})

const page = await build({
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

const bundled = new Set(
  Object.keys({ ...metafile.inputs, ...page.metafile.inputs }).flatMap(
    (path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []
  )
)
const notices = [...bundled].sort().map((folder) => {
  const { license, name } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"))
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`
})
writeFileSync(
  "dist/cli/LICENSES.txt",
  `The command and its dashboard include these packages.\n\n${notices.join("\n\n")}`
)
