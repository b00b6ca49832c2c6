/**
 * The `dipecs` executable. It runs the bundle of `main.ts` from the bytecode that the build left
 * beside it, which saves a third of the start. `module.enableCompileCache` saves half as much,
 * since it keeps no function that is compiled at its first call.
 */
import { existsSync, readFileSync } from "node:fs"
import { createRequire, Module, wrap } from "node:module"
import { join } from "node:path"
import { Script } from "node:vm"

// An older Node would fail later, and not say why.
if (Number.parseInt(process.versions.node) < 26) {
  console.error(`dipecs needs Node 26 or later, and ${process.execPath} is ${process.version}.`)
  process.exit(1)
}

const filename = join(import.meta.dirname, "command.js")

/** V8 trusts bytecode of its own version, so only the very Node that made it may find it. */
export const bytecode: string = `${filename}.${process.version}-${process.platform}-${process.arch}`

export const script: Script = new Script(wrap(readFileSync(filename, "utf8")), {
  filename,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined
})

// The parts that are loaded on demand require the bundle, and must get this very one.
const load = createRequire(filename)
const bundle = (load.cache[filename] = Object.assign(new Module(filename), { loaded: true }))
script.runInThisContext()(bundle.exports, load, bundle, filename, import.meta.dirname)
