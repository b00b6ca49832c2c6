// The library as plain modules with declarations, and the command as one bundle, which starts three times as fast.
import { execFileSync } from "node:child_process"
import { chmodSync, readFileSync, rmSync } from "node:fs"
import { build } from "esbuild"

rmSync("dist", { recursive: true, force: true })

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.build.json"], {
  stdio: "inherit"
})

await build({
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  // The native library stays a dependency, and of its client only the embedded half is needed.
  external: ["libsql"],
  alias: { "@libsql/client": "@libsql/client/sqlite3" },
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  banner: { js: `#!/usr/bin/env node\n/* Includes Effect.\n\n${readFileSync("node_modules/effect/LICENSE", "utf8")}*/` }
})
chmodSync("dist/cli/main.js", 0o755)
