// What a caller or a provider can make too large or too deep, against a daemon with little memory.
import { Schema } from "effect"
import { readFileSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import { nested } from "../fuzz/SpoiltJson.ts"
import { home, until } from "../processes.ts"
import { codeOf, configure, desk, mcpClient } from "./desk.ts"

const small = { NODE_OPTIONS: "--max-old-space-size=256" }

describe("a daemon in 256 MB", () => {
  it("refuses a step whose references add up to more than a message, and undoes the earlier ones", async () => {
    const { call, ran } = await desk(small)
    const chain = (copies) => ({
      steps: [
        { action: "main.note.add", params: { text: "x".repeat(200_000) } },
        { action: "main.note.add", params: { text: Array.from({ length: copies }, () => ({ $from: "steps.0.text" })) } }
      ]
    })
    expect(codeOf(await call("main.dipecs.chain", chain(3)))).toBe("ok")
    expect(codeOf(await call("main.dipecs.chain", chain(20_000)))).toBe("too_large")
    expect(ran.at(-1)).toMatch(/^sub.note.remove/)
  })

  it("ends and undoes a chain whose results could not be given to its caller", async () => {
    const { call, ran } = await desk(small)
    const again = { action: "main.note.add", params: { text: { $from: "steps.0.text" } } }
    const steps = [{ action: "main.note.add", params: { text: "x".repeat(600_000) } }, again, again]
    expect(codeOf(await call("main.dipecs.chain", { steps }))).toBe("too_large")
    expect(ran.map((line) => line.slice(0, 4))).toEqual(["main", "main", "sub.", "sub."])
  })

  it("holds parameters that come by the API to the wire's depth", async () => {
    const { daemon, ran } = await desk(small)
    const post = async (depth) => {
      const body = `{"action":"main.note.add","params":{"text":${nested(depth)}}}`
      return codeOf((await daemon.call("/v1/calls", { body, headers: { "content-type": "application/json" } })).body)
    }
    expect([await post(62), await post(63), await post(100_000)]).toEqual(["ok", "bad_params", "bad_params"])
    expect(ran).toHaveLength(1)
  })

  it("shows a person a call whose value no URI can hold", async () => {
    const setup = await desk(small)
    await configure(
      setup,
      `[aci.intents."main.map"]\ndescription = ""\nserial = "p"\nkind = "activity"\naction = "a.VIEW"
       data = "geo:0,0?q={q}"\nparams.q = { type = "string" }`
    )
    expect(codeOf(await setup.call("main.map", { q: "\ud800" }))).toBe("pending")
    const [{ action_id }] = await until(async () => ((all) => all.length && all)(await setup.api("/v1/approvals")))
    expect((await setup.review(action_id, true)).failure).toBe("bad_params")
  })

  it("lists more capabilities than fit into one message", async () => {
    const setup = await desk(small)
    const params = Schema.Struct({ text: Schema.String.annotate({ description: "x".repeat(30_000) }) })
    const many = (from) => Array.from({ length: 30 }, (_, n) => `main.many.n${from + n}`)
    for (const id of many(0)) await setup.provider.register(setup.offer(id, "Low", undefined, { params }))
    const declared = (id) => `"${id}" = { description = "${"y".repeat(4000)}", command = "true" }`
    await configure(setup, `[aci.commands]\n${[...many(30), ...many(60)].map(declared).join("\n")}`)
    const { tools } = await (await mcpClient(setup)).listTools()
    expect(tools.filter(({ name }) => name.startsWith("main-many-"))).toHaveLength(90)
  })
})

it("takes calls on a socket, and on no port that another user could take later, however deep its folder lies", async () => {
  const user = home()
  const env = { DIPECS_DATA_DIR: user.at("deep".repeat(30)) }
  user.spawn(["http"], env)
  await until(() => user.command(["aci", "call", "main.dipecs.status"], { env }).status === 0, 40_000)
  const { endpoint } = JSON.parse(readFileSync(join(env.DIPECS_DATA_DIR, "callers.json"), "utf8"))
  expect(endpoint).toMatch(/^unix:\/tmp\/dipecs-\w{24}\/aci.sock$/)
  rmSync(dirname(endpoint.slice("unix:".length)), { recursive: true })
})
