import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl, until } from "../processes.ts"
import { envelope } from "../support.ts"

it("lets a device's token be that device, and nothing else", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  const [{ secret }] = user.json("token", "issue", "anna", "--device", "pixel")
  const headers = { authorization: `Bearer ${secret}` }
  const call = (path, rows) => daemon.call(path, { headers, body: rows && jsonl(rows) })
  const row = Rows.foreground(Date.now(), "mail")
  const rows = [row, Rows.foreground(Date.now() + 60_000, "maps")]
  await daemon.call("/v1/events?device=other", { body: jsonl(rows) })
  expect((await call("/v1/events", rows)).body.accepted).toBe(2)

  const refusals = await Promise.all([
    call("/v1/events?device=other", [row]),
    call("/v1/events", [envelope(row, { device_id: "other" })]),
    ...["/v1/traces?device=other", "/v1/decisions?device=other", "/v1/status", "/v1/devices", "/metrics"].map((path) =>
      call(path)
    )
  ])
  expect(new Set(refusals.map(({ status }) => status))).toEqual(new Set([403]))
  const seen = async (query) =>
    new Set((await call(`/v1/traces${query}`)).body.records.map(({ device_id }) => device_id))
  await until(async () => (await seen("")).size > 0)
  expect([await seen(""), await seen("?window=other-1")]).toEqual([new Set(["pixel"]), new Set()])

  expect(user.command(["token", "issue", "wide", "--device", "pixel", "--scope", "read"]).stderr).toMatch(
    /no other scope/
  )
  user.command(["token", "revoke", "anna"])
  expect((await call("/v1/traces")).status).toBe(401)
})
