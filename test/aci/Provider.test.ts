import * as Schema from "effect/Schema"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Native, Provider } from "../../layers/aci.ts"
import { node, root, scratch } from "../processes.ts"
import { asker, byManifest, held, offer, refused, say } from "./providers.ts"

const read = (path) => JSON.parse(readFileSync(path, "utf8"))

const launch = async ([command, ...args], options) => {
  const child = spawn(command, args, options)
  onTestFinished(() => void child.kill("SIGKILL"))
  await once(child.stdout, "data")
  return child
}

const inProcess = async (...capabilities) => {
  const [{ call, tokenOf }] = await held(Provider.make({ name: "it", capabilities }))
  return asker(call, tokenOf("dipecs"))
}

it.each([
  [[offer("main.a", () => {}, { permissions: ["camera"] })], "add camera to the provider's permissions"],
  [[offer("aci.list", () => {})], "main.light.toggle"],
  [[offer("main.a", () => {}, { params: Schema.String })], "must be a struct"],
  [[say, say], "already registered"]
])("refuses a declaration %#", async (capabilities, words) => {
  await expect(inProcess(...capabilities)).rejects.toThrow(words)
})

it("refuses a name that is a path", async () => {
  const options = { name: "it", callers: ["../x"], capabilities: [], manifest: join(scratch(), "it.json") }
  await expect(Provider.start(options)).rejects.toThrow("a name of up to 64")
})

it.each([undefined, "http://127.0.0.1:0/"])(
  "keeps its files to its owner and a second instance out: %s",
  async (endpoint) => {
    const options = { name: "it", capabilities: [say], manifest: join(scratch(), "aci/it.json"), endpoint }
    const first = await Provider.start(options)
    await expect(Provider.start(options)).rejects.toThrow("The provider it is already running.")
    expect((await (await byManifest(options.manifest))("aci.list")).code).toBe(200)
    const files = [options.manifest, read(options.manifest).token_file, ...(endpoint ? [] : [first.endpoint.slice(5)])]
    expect(files.map((file) => statSync(file).mode & 0o777)).toEqual(files.map(() => 0o600))
    await first.stop()
    expect(read(options.manifest).name).toBe("it")
    await (await Provider.start(options)).stop()
  }
)

it("runs the example from a deep data folder, and again by its manifest after it was killed", async () => {
  const home = scratch()
  const data = join(home, "deep".repeat(30))
  const env = environment(home, { DIPECS_DATA_DIR: data })
  const manifest = join(data, "aci/light.json")
  const child = await launch([process.execPath, "examples/light.js"], { cwd: root, env })
  const [ask, sockets] = [await byManifest(manifest), dirname(read(manifest).endpoint.slice(5))]
  onTestFinished(() => rmSync(sockets, { recursive: true }))
  const { data: result } = await ask("main.light.toggle", { on: true })
  expect((await ask("sub.light.state")).data.on).toBe(true)
  await ask((await ask("aci.list")).data[0].undo, result)
  expect((await ask("sub.light.state")).data.on).toBe(false)

  child.kill("SIGKILL")
  await once(child, "exit")
  await launch(read(manifest).wake, { cwd: home, env })
  expect(await ask("sub.light.state")).toMatchObject(refused("unauthorized"))
  expect((await (await byManifest(manifest))("main.light.rename", { name: "Hall" })).data).toEqual({ name: "Hall" })
})

it("runs the provider of the documentation, in the default data folder", async () => {
  const [home, [, program]] = [
    scratch(),
    /```js\n(.*?)```/s.exec(readFileSync(join(root, "docs/providers.md"), "utf8"))
  ]
  expect(program.split("\n").length).toBeLessThan(20)
  await launch([process.execPath, "--input-type=module", "-e", `${program}console.log()`], {
    cwd: root,
    env: environment(home)
  })
  const ask = await byManifest(join(home, "data/dipecs/aci/greeter.json"))
  expect((await ask("main.greeter.greet", { name: "Ada" })).data).toBe("Hello, Ada")
})

it("calls a shared library, and answers other calls meanwhile", async () => {
  const [pow, usleep] = [
    Native.fn("libm.so.6", "double pow(double, double)"),
    Native.fn("libc.so.6", "int usleep(unsigned int)")
  ]
  const ask = await inProcess(
    offer("main.square", ({ x }) => pow(x, 2), { params: Schema.Struct({ x: Schema.Finite }) }),
    offer("main.sleep", () => usleep(1_000_000)),
    offer("main.missing", () => Native.fn("libm.so.6", "int missing()")())
  )
  expect((await ask("main.square", { x: 3 })).data).toBe(9)
  const sleep = ask("main.sleep")
  expect((await Promise.race([sleep, setTimeout(50).then(() => ask("main.square", { x: 4 }))])).data).toBe(16)
  expect((await sleep).data).toBe(0)
  expect((await ask("main.missing")).error.message).toContain("Cannot load int missing() from libm.so.6")
})

it("needs no package but effect, and names koffi when a native call needs it", () => {
  const folder = scratch()
  for (const path of ["package.json", "dist/layers", "dist/schema", "dist/src"])
    cpSync(join(root, path), join(folder, path), { recursive: true })
  mkdirSync(join(folder, "node_modules"))
  symlinkSync(join(root, "node_modules/effect"), join(folder, "node_modules/effect"))
  const program = `import { Native } from "dipecs/aci"; import { Effect } from "effect"
    console.log((await Effect.runPromise(Effect.flip(Native.fn("libm.so.6", "double cos(double)")(0)))).message)`
  expect(node(["--input-type=module", "-e", program], { cwd: folder }).stdout).toContain("npm install koffi")
})
