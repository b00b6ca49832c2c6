/** Opens the dashboard, signed in. This module is loaded on demand. */
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import * as Client from "../layers/api/Client.ts"
import type { DataFolder } from "../layers/daemon/DataFolder.ts"
import { CommandError } from "./Failure.ts"

/** An opener that becomes the browser never exits, so one that has lasted this long has worked. */
const patienceMs = 1500

const opener = ({ BROWSER, DISPLAY, WAYLAND_DISPLAY }: NodeJS.ProcessEnv): string | undefined =>
  BROWSER || (process.platform === "darwin" ? "open" : DISPLAY || WAYLAND_DISPLAY ? "xdg-open" : undefined)

const launch = (program: string, link: string): Effect.Effect<boolean> =>
  Effect.callback<boolean>((resume) => {
    spawn(program, [link], { detached: true, stdio: "ignore" })
      .on("error", () => resume(Effect.succeed(false)))
      .on("exit", (status) => resume(Effect.succeed(status === 0)))
      .unref()
  }).pipe(Effect.timeoutOrElse({ duration: patienceMs, orElse: () => Effect.succeed(true) }))

export const open: (
  folder: DataFolder,
  options?: { readonly print?: boolean | undefined; readonly url?: string | undefined }
) => Effect.Effect<void, { readonly message: string }> = Effect.fnUntraced(function* (folder, options) {
  const client = yield* Client.connect(folder)
  if (client === null)
    return yield* new CommandError({
      message: `No daemon is running on ${folder.path}. Start dipecs run, or name its --data-dir.`
    })
  const { code } = yield* Client.inWords(client.dashboard.invite())
  const page = `${(options?.url ?? folder.address?.url)?.replace(/\/$/, "")}/`
  const [link, program] = [`${page}#code=${code}`, options?.print ? undefined : opener(process.env)]
  if (program && (yield* launch(program, link))) return yield* Console.error(`Opened ${page} in your browser.`)
  yield* Console.error("Open this link in a browser. It works once, within two minutes:")
  yield* Console.log(link)
})
