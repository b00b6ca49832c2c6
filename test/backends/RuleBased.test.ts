import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { Rows, ScriptedBackend } from "../../layers/testing.ts"
import { cloud, complex, finals, minute, replay, settings, T } from "../support.ts"

const process = (package_name, rssMb, swapMb) =>
  Rows.of("ProcStateChange", T, {
    pid: 1,
    uid: 1,
    package_name,
    vm_rss_kb: rssMb * 1024,
    vm_swap_kb: swapMb * 1024,
    threads: 1,
    oom_score: 0,
    io_read_mb: 0,
    io_write_mb: 0,
    state: "Sleeping"
  })
const memory = (level) => Rows.of("MemoryState", T, { level })
const wake = Rows.screen(T, "Interactive")

it.effect.each([
  { rows: [Rows.system(T, { battery_pct: 19 })], done: ["ReleaseMemory self"] },
  { rows: [Rows.system(T, { battery_pct: 20 })], done: [] },
  { rows: [Rows.system(T, { battery_pct: 5, is_charging: true })], done: [] },
  { rows: [Rows.system(T, { battery_pct: 5 }), Rows.notification(T, "chat", complex)], done: ["ReleaseMemory self"] },
  {
    rows: [memory("Pressure"), process("mail", 900, 0), process("maps", 300, 0), process("docs", 200, 0)],
    done: ["ReleaseMemory self", "ReleaseMemory pkg:maps"]
  },
  { rows: [process("maps", 1500, 200)], done: ["ReleaseMemory pkg:maps"] },
  { rows: [process("maps", 1500, 0)], done: [] },
  { rows: [memory("Normal"), process("maps", 1500, 200)], done: [] },
  { rows: [wake], done: ["KeepAlive pkg:mail"] },
  { rows: [wake, Rows.screen(T, "NonInteractive")], done: [] },
  { rows: [wake, Rows.foreground(T, "com.android.launcher3")], done: [] }
])("with mail on screen, the rules do $done (%#)", ({ done, rows }) =>
  Effect.gen(function* () {
    const trace = yield* replay(
      [Rows.foreground(T - minute, "mail"), ...rows],
      cloud(new ScriptedBackend()),
      settings({ early_firings: false })
    )
    const { actions, intents } = finals(trace)[1]
    expect(actions.map(({ action_type, state, target }) => `${action_type} ${target} ${state}`)).toEqual(
      done.map((each) => `${each} Completed`)
    )
    expect(intents.filter(({ backend }) => backend !== "RuleBased")).toEqual([])
  })
)
