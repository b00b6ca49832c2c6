/** One start of a stopped provider, which all the calls that wait for it share. It outlives the daemon, as one that a person started would. */
import { spawn } from "node:child_process"
import type { Readable } from "node:stream"
import type * as Aci from "../../../schema/Aci.ts"
import { attempt } from "../../host/Proc.ts"
import * as Programs from "./Programs.ts"

const wakeMs = 10_000

export interface Waking {
  /** Why the provider is no longer waited for. */
  failure?: string
  complaint?: () => string
  /** Stops listening to its standard error, which can quote parameters once it has been called. */
  release?: () => void
}

/** A pipe that nobody reads would end the provider, and a file would keep what it logs. */
const discard = (pipe: Readable): void => {
  const options = { cwd: "/", env: Programs.environment({}), detached: true }
  if (pipe.readable)
    attempt(() => spawn("cat", { ...options, stdio: [pipe, "ignore", "ignore"] }))
      ?.on("error", () => {})
      .unref()
  pipe.destroy()
}

export const begin = ([command, ...args]: NonNullable<Aci.Manifest["wake"]>, cwd: string, dataDir: string): Waking => {
  const waking: Waking = {}
  const fail = (why: string): unknown => (waking.failure ??= why)
  try {
    const env = Programs.environment({ DIPECS_DATA_DIR: dataDir })
    const child = spawn(command, args, { cwd, env, detached: true, stdio: ["ignore", "ignore", "pipe"] })
      .on("error", (error) => fail(Programs.cannotStart(command, error)))
      // A command such as `systemctl start` ends with 0 before its provider is up.
      .on("exit", (status, signal) => status === 0 || fail(`${command} ended with ${status ?? signal}`))
    child.unref()
    waking.complaint = Programs.complaintOn(child.stderr)
    waking.release = () => discard(child.stderr)
  } catch (error) {
    fail(Programs.cannotStart(command, error))
  }
  setTimeout(() => (fail(`it did not answer within ${wakeMs / 1000} s`), waking.release?.()), wakeMs).unref()
  return waking
}
