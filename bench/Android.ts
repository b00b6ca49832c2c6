/** Times the replay of invented dumps of a phone, as whole processes. One line in five is an event. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Figure, median, node } from "./Measure.ts"

const lines = 200_000
const startMs = Date.UTC(2026, 2, 3)

const entries = (app: string): Array<string> => [
  `wm_set_resumed_activity: [0,${app}/.Main,resumeTopActivity]`,
  `wm_set_resumed_activity: [0,${app}/.Main,setFocusedTask]`,
  `wm_pause_activity: [0,210442508,${app}/.Main,userLeaving=false]`,
  `wm_on_resume_called: [146416686,${app}.Main,RESUME_ACTIVITY,2]`,
  `notification_enqueue: [10123,4321,${app},1,NULL,0,Notification(channel=chat shortcut=null contentView=null vibrate=null sound=null defaults=0x0 flags=0x10 color=0x00000000 category=msg vis=PRIVATE),0]`,
  ...Array<string>(5).fill("sysui_multi_action: [757,804,799,window_time_0,801,3,802,1]")
]

const types = ["ACTIVITY_RESUMED", "ACTIVITY_PAUSED", "ACTIVITY_STOPPED", "STANDBY_BUCKET_CHANGED", "ACTIVITY_RESUMED"]

const appOf = (turn: number): string => `org.example.app${((turn * turn) % 101) % 23}`

const formats: Record<string, (index: number, time: string) => string> = {
  logcat: (index, time) =>
    `${time.slice(5, 23)}  1000   900   917 I ${entries(appOf(Math.floor(index / 10)))[index % 10]}`,
  usagestats: (index, time) => {
    const app = appOf(Math.floor(index / 5))
    return `    time="${time.slice(0, 19)}" type=${types[index % 5]} package=${app} class=${app}.Main instanceId=208578353 taskRootPackage=${app} taskRootClass=${app}.Main flags=0x0 `
  }
}

export function* measure(): Generator<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
  process.on("exit", () => rmSync(folder, { recursive: true }))
  const input = join(folder, "dump.txt")
  for (const [format, line] of Object.entries(formats)) {
    const timeOf = (index: number): string => new Date(startMs + index * 1000).toISOString().replace("T", " ")
    writeFileSync(input, Array.from({ length: lines }, (_, index) => line(index, timeOf(index))).join("\n"))
    const args = ["dist/cli/main.js", "replay", input, "--format", format, "--output", join(folder, "trace.ndjson")]
    const runs = Array.from({ length: 3 }, () => node(args))
    yield [`replay, ${lines} lines of ${format}`, lines / median(runs.map(({ seconds }) => seconds)), "lines a second"]
    yield [`replay, ${lines} lines of ${format}`, median(runs.map(({ peakMb }) => peakMb)), "MB at the peak"]
  }
}
