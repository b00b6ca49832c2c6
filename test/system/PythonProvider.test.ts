import { spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { byManifest, core } from "../aci/providers.ts"
import { root, scratch, until } from "../processes.ts"

core(async () => {
  const manifest = join(scratch(), "aci/echo.json")
  const child = spawn("python3", [join(root, "examples/provider.py"), manifest], { stdio: "inherit" })
  onTestFinished(() => void child.kill())
  await until(() => existsSync(manifest))
  return byManifest(manifest)
})
