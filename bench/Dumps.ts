/** Invented recordings in the formats of other programs, with a line or an event each second. In a phone's, one line in five is an event. */
const startMs = Date.UTC(2026, 2, 3)

const appOf = (turn: number): string => `org.example.app${((turn * turn) % 101) % 23}`

const entries = (app: string): Array<string> => [
  `wm_set_resumed_activity: [0,${app}/.Main,resumeTopActivity]`,
  `wm_set_resumed_activity: [0,${app}/.Main,setFocusedTask]`,
  `wm_pause_activity: [0,210442508,${app}/.Main,userLeaving=false]`,
  `wm_on_resume_called: [146416686,${app}.Main,RESUME_ACTIVITY,2]`,
  `notification_enqueue: [10123,4321,${app},1,NULL,0,Notification(channel=chat shortcut=null contentView=null vibrate=null sound=null defaults=0x0 flags=0x10 color=0x00000000 category=msg vis=PRIVATE),0]`,
  ...Array<string>(5).fill("sysui_multi_action: [757,804,799,window_time_0,801,3,802,1]")
]

const types = ["ACTIVITY_RESUMED", "ACTIVITY_PAUSED", "ACTIVITY_STOPPED", "STANDBY_BUCKET_CHANGED", "ACTIVITY_RESUMED"]

const each = <A>(count: number, make: (index: number, time: string) => A): Array<A> =>
  Array.from({ length: count }, (_, index) => make(index, new Date(startMs + index * 1000).toISOString()))

export const formats: Readonly<Record<string, (count: number) => string>> = {
  logcat: (count) =>
    each(count, (index, time) => {
      const entry = entries(appOf(Math.floor(index / 10)))[index % 10]
      return `${time.slice(5, 10)} ${time.slice(11, 23)}  1000   900   917 I ${entry}\n`
    }).join(""),
  usagestats: (count) =>
    each(count, (index, time) => {
      const app = appOf(Math.floor(index / 5))
      return `    time="${time.slice(0, 10)} ${time.slice(11, 19)}" type=${types[index % 5]} package=${app} class=${app}.Main instanceId=208578353 taskRootPackage=${app} taskRootClass=${app}.Main flags=0x0 \n`
    }).join(""),
  activitywatch: (count) => {
    const events = each(count, (index, timestamp) => ({
      timestamp,
      duration: 1,
      data: { app: appOf(index), title: "A" }
    }))
    return JSON.stringify({ buckets: { window: { type: "currentwindow", hostname: "desk", events } } })
  },
  csv: (count) => `time,app\n${each(count, (index, time) => `${time},${appOf(index)}\n`).join("")}`
}
