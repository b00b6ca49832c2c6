import { expect, it } from "vitest"
import { node } from "../processes.ts"

it("gives an executor no suggestion, and a backend no raw event", () => {
  expect(node(["node_modules/typescript/bin/tsc", "--project", "test/types"])).toMatchObject({ stdout: "", status: 0 })
})
