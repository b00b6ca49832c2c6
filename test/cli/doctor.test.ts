import { execFile } from "node:child_process"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Rows } from "../../layers/testing.ts"
import { cli, home, parseLines } from "../processes.ts"
import { cloudAt, completion, key, proposing, serve, status } from "../servers.ts"

const doctor = (user, env, args = ["--source", "http"]) =>
  new Promise((resolve) =>
    execFile(
      process.execPath,
      [cli, "doctor", "--json", ...args],
      { env: environment(user.path, env) },
      (error, stdout, stderr) =>
        resolve({
          status: error?.code ?? 0,
          stdout,
          stderr,
          ...Object.fromEntries(parseLines(stdout).map((each) => [each.part, each]))
        })
    )
  )

it("passes on a machine with no desktop, says how to get what is missing, and leaves nothing behind", async () => {
  const user = home()
  const found = await doctor(user, {}, [])
  expect(found).toMatchObject({
    status: 0,
    focus: { state: "missing" },
    store: { state: "works" },
    "pre-warm": { state: "works" }
  })
  for (const { remedy, state } of parseLines(found.stdout)) expect(state !== "missing" || remedy).toBeTruthy()
  expect(existsSync(user.folder)).toBe(false)
})

it("asks the model and the collector", async () => {
  const [model, collector] = [await serve(completion(proposing())), await serve(status(200))]
  const found = await doctor(home(), { ...cloudAt(model), OTEL_EXPORTER_OTLP_ENDPOINT: collector.url })
  expect(found).toMatchObject({
    status: 0,
    stderr: "",
    "cloud model": { state: "works" },
    telemetry: { state: "works" }
  })
  expect(collector.requests.map(({ path }) => path)).toContain("/v1/traces")
})

it("names all that is broken at once, and fails", async () => {
  const user = home()
  user.feed([Rows.foreground(1, "mail")])
  writeFileSync(join(user.folder, "dipecs.db"), "not a database, however long it may be".repeat(200))
  const [model, collector] = [await serve(status(401, key)), await serve(status(404))]
  const env = { ...cloudAt(model), OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, DIPECS_PROT: "1" }
  const found = await doctor(user, env, ["--source", "socket:/nonexistent/in"])
  expect(found).toMatchObject({
    status: 1,
    stderr: "dipecs: Broken: socket:/nonexistent/in, settings, store, cloud model, telemetry.\n"
  })
  expect(found["cloud model"].remedy).toMatch(/api_key/)
  expect(found.stdout).not.toContain(key)
})

it("does not take the local store for a database whose URL is invalid", async () => {
  const user = home()
  user.feed([])
  const env = { DIPECS_DATABASE_URL: "mysql://localhost/db" }
  expect(await doctor(user, env)).toMatchObject({ status: 1, store: { state: "broken" }, http: { state: "works" } })
  expect(user.command(["forget", "--yes"], { env }).status).toBe(1)
})
