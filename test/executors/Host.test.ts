import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { copyFileSync, mkdirSync, readFileSync, realpathSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { Cgroups } from "../../layers/executors/host/Cgroups.ts"
import { Survey } from "../../layers/executors/host/Footprint.ts"
import * as Lease from "../../layers/executors/host/Lease.ts"
import * as Protection from "../../layers/executors/host/Protection.ts"
import * as Release from "../../layers/executors/host/Release.ts"
import * as Warming from "../../layers/executors/host/Warming.ts"
import * as Desktop from "../../layers/host/Desktop.ts"
import * as Proc from "../../layers/host/Proc.ts"
import * as Sqlite from "../../layers/store/sqlite/Sqlite.ts"
import * as Warmings from "../../layers/store/Warmings.ts"
import { Config } from "../../schema/Config.ts"
import { app, run, scratch, until } from "../processes.ts"

const MB = 2 ** 20

/** One run of a daemon on a folder. */
const machine = async (settings = {}, folder = scratch()) => {
  const scope = Scope.makeUnsafe()
  const desktop = Desktop.make({ XDG_DATA_HOME: folder, XDG_DATA_DIRS: folder })
  const store = await Effect.runPromise(Layer.buildWithScope(Sqlite.layer(join(folder, "db"), Sqlite.inThread), scope))
  const context = store.pipe(Context.add(Desktop.Desktop, desktop), Context.add(Scope.Scope, scope))
  const use = (effect) => Effect.runPromise(Effect.provideContext(effect, context))
  const stop = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(stop)
  const config = Schema.decodeSync(Config)(settings)
  const fate = (deed, name) =>
    use(Effect.match(deed.execute(name, "host"), { onSuccess: () => "done", onFailure: ({ reason }) => reason }))
  return { folder, desktop, use, stop, fate, config: () => config, account: () => use(Warmings.lastWeek) }
}

const started = async (desktop, name, script) => {
  const child = app(script)
  await child.ready
  desktop.focused({ name, pid: child.pid })
  return child
}

// The machine that runs the tests may be busy.
const calm = (why) => (/busy|short/.test(why ?? "") ? undefined : why)

describe("a footprint", () => {
  it("holds the used parts of a program, and none of the user's files", async () => {
    const diary = join(scratch(), "diary.txt")
    writeFileSync(diary, "dear diary")
    const child = app(
      `exec "${process.execPath}" -e 'console.log(); setTimeout(() => {}, 6e4)' 3<"${diary}" 4</etc/passwd`
    )
    await child.ready
    const survey = new Survey()
    survey.add(Proc.find(child.pid))
    const files = new Map(survey.footprint())
    // Some builds of Node are a small program and a large library.
    const [[largest, ranges]] = files
    const bytes = ranges.reduce((sum, [start, end]) => sum + end - start, 0)
    expect(files.has(realpathSync(process.execPath))).toBe(true)
    expect(bytes).toBeGreaterThan(4 * MB)
    expect(bytes).toBeLessThan(statSync(largest).size)
    expect([files.has("/etc/passwd"), files.has(diary)]).toEqual([true, false])
  })
})

it("leaves out a document that is mapped beside its program, and another folder's code", async () => {
  const folder = join(scratch(), "Documents/flatpak/app")
  mkdirSync(join(folder, "bin"), { recursive: true })
  const library = /\/\S+\/libm[.-]\S+/.exec(Proc.text("/proc/self/maps"))[0]
  copyFileSync(realpathSync("/bin/sleep"), join(folder, "bin/nap"))
  copyFileSync(library, join(folder, "client.so"))
  writeFileSync(join(folder, "bin/letter.txt"), "dear")
  const child = app(`cd ${folder}; LD_PRELOAD=${folder}/client.so exec bin/nap 60 3<bin/letter.txt`)
  await until(() => Proc.text(`/proc/${child.pid}/maps`).includes("client.so"))
  const survey = new Survey()
  survey.add(Proc.find(child.pid))
  expect(
    survey
      .footprint()
      .map(([path]) => path)
      .filter((path) => path.includes("Documents"))
  ).toEqual([join(folder, "bin/nap")])
})

describe("pre-warming", () => {
  it("learns an app when it runs, keeps the account, and stops for one that is not opened", async () => {
    const first = await machine({ host: { unused_prewarms: 2 } })
    let { prewarm } = await first.use(Warming.make(first.config))
    expect(prewarm.hindrance("nap")).toMatch(/not known until/)
    const child = await started(first.desktop, "nap", "echo; exec sleep 60")
    await until(() => calm(prewarm.hindrance("nap")) === undefined)
    await child.end()
    await first.stop()

    const second = await machine({ host: { unused_prewarms: 2 } }, first.folder)
    ;({ prewarm } = await second.use(Warming.make(second.config)))
    expect([await second.fate(prewarm, "nap"), await second.fate(prewarm, "nap")]).toEqual(["done", "done"])
    expect(prewarm.hindrance("nap")).toMatch(/last 2 pre-warms went unused/)
    expect(second.desktop.running().has("nap")).toBe(false)
    second.desktop.focused({ name: "nap" })
    expect(calm(prewarm.hindrance("nap"))).toBeUndefined()
    await until(async () => (await second.account()).warm_in_time === 1)
    expect(await second.account()).toMatchObject({ prewarms: 2, wasted: 0 })
  })

  it("counts a return to an app that was running as no launch", async () => {
    const { account, config, desktop, fate, use } = await machine()
    const { prewarm } = await use(Warming.make(config))
    const { pid } = await started(desktop, "nap", "echo; exec sleep 60")
    await until(() => calm(prewarm.hindrance("nap")) === undefined)
    expect(await fate(prewarm, "nap")).toBe("done")
    desktop.focused({ name: "nap", pid })
    await until(async () => (await use(Effect.flatMap(Warmings.book, ({ apps }) => apps))).get("nap") === 0)
    expect(await account()).toMatchObject({ prewarms: 1, warm_in_time: 0, wasted: 0 })
  })

  it("prefetches a set within its budget, past a pipe and a file that is gone", async () => {
    const files = scratch()
    mkdirSync(join(files, "deep"))
    run("mkfifo", [join(files, "pipe")])
    writeFileSync(join(files, "deep/big"), Buffer.alloc(5 * MB))
    utimesSync(join(files, "deep/big"), 1, 2)
    const paths = [join(files, "pipe"), join(files, "gone"), files]
    const file_sets = { work: { paths }, none: { paths: paths.slice(0, 2) }, web: { paths: ["https://example.org/a"] } }
    const { account, config, fate, use } = await machine({ file_sets, host: { read_mb: 3 } })
    const { prefetch } = await use(Warming.make(config))
    expect([await fate(prefetch, "work"), await fate(prefetch, "none")]).toEqual(["done", "no_effect"])
    expect(await account()).toMatchObject({ prewarms: 0, bytes_read: 3 * MB })
    expect(statSync(join(files, "deep/big")).atimeMs).toBe(1000)
    expect(prefetch.hindrance("web")).toMatch(/no file on this machine/)
  })

  it("reads nothing once the hour's budget is spent", async () => {
    const { config, use } = await machine({ file_sets: { work: { paths: ["/etc"] } }, host: { disk_mb_per_hour: 0 } })
    expect((await use(Warming.make(config))).prefetch.hindrance("work")).toMatch(/spent/)
  })
})

const slice = "/user.slice/app.slice"

/** A tree of plain files in the shape of cgroup v2. */
const cgroupsOf = (units, low = 0) => {
  const root = scratch()
  writeFileSync(join(root, "cgroup.controllers"), "cpu memory pids\n")
  for (const unit of Object.values(units)) {
    mkdirSync(join(root, slice, unit), { recursive: true })
    for (const [file, value] of Object.entries({ current: 300 * MB, low: 0, reclaim: "" }))
      writeFileSync(join(root, slice, unit, `memory.${file}`), `${value}\n`)
  }
  for (const above of ["user.slice", slice]) writeFileSync(join(root, above, "memory.low"), `${low}\n`)
  return Object.assign(new Cgroups(root, (pid) => `${slice}/${units[pid]}`), {
    file: (pid, name) => join(root, slice, units[pid], name)
  })
}

describe("keeping alive", () => {
  const raised = "echo 1000 > /proc/$$/oom_score_adj; echo; read _; sleep 60 & echo $!; wait"
  const noCgroups = () => new Cgroups(scratch())

  const protect = async (settings, cgroups = noCgroups) => {
    const host = await machine(settings)
    const child = await started(host.desktop, "mail", raised)
    const tree = cgroups(child)
    const protection = await host.use(Protection.make(host.config, tree))
    expect(protection.hindrance("mail")).toBeUndefined()
    expect(await host.fate(protection, "mail")).toBe("done")
    expect(Lease.scoreOf(child)).toBeLessThan(1000)
    return { ...host, child, tree }
  }

  it("expires", async () => {
    const { child } = await protect({ host: { keep_alive_mins: 0.01 } })
    await until(() => Lease.scoreOf(child) === 1000)
  })

  it("ends with the daemon, for the children that inherited it too", async () => {
    const { child, stop, tree } = await protect({}, ({ pid }) => cgroupsOf({ [pid]: "app-mail-1.scope" }, 250 * MB))
    expect(Number(readFileSync(tree.file(child.pid, "memory.low")))).toBe(300 * MB)
    child.stdin.write("\n")
    const heir = { pid: Number(await new Promise((resolve) => child.stdout.once("data", resolve))) }
    expect(Lease.scoreOf(heir)).toBe(Lease.scoreOf(child))
    await stop()
    expect([child, heir].map(Lease.scoreOf)).toEqual([1000, 1000])
    expect(Number(readFileSync(tree.file(child.pid, "memory.low")))).toBe(0)
  })

  it("is undone by the next run after a crash", async () => {
    const { child, folder } = await protect()
    const next = await machine({}, folder)
    await next.use(Protection.make(next.config, noCgroups()))
    expect(Lease.scoreOf(child)).toBe(1000)
  })

  it("leaves alone a score that was changed since, and a pid that is another's by now", async () => {
    const { child, stop } = await protect()
    const { pid, started } = Proc.find(child.pid)
    expect(Lease.setScore({ pid, started: started - 1 }, Lease.scoreOf(child), 900)).toBe(false)
    writeFileSync(`/proc/${pid}/oom_score_adj`, "950")
    await stop()
    expect(Lease.scoreOf(child)).toBe(950)
  })

  it.skipIf(Protection.floors()[0] < 0 || Lease.scoreOf(process) !== 0)(
    "is denied, not tried, where the user may not",
    async () => {
      const { config, desktop, use } = await machine()
      await started(desktop, "mail", "echo; sleep 60")
      const { hindrance } = await use(Protection.make(config, noCgroups()))
      expect([hindrance("mail"), hindrance("maps")]).toEqual([
        expect.stringMatching(/rights allow/),
        "it is not running"
      ])
    }
  )
})

describe("releasing memory", () => {
  it("asks an app's own cgroup for half, and believes only what it then says", async () => {
    const { desktop, fate } = await machine()
    const { pid } = await started(desktop, "mail", "echo; read _")
    const cgroups = cgroupsOf({ [pid]: "app-gnome-mail-1.scope" })
    const release = Release.make(desktop, cgroups)
    expect(release.hindrance("mail")).toBeUndefined()
    expect(await fate(release, "mail")).toBe("no_effect")
    expect(await readFile(cgroups.file(pid, "memory.reclaim"), "utf8")).toBe(String(150 * MB))

    // As in the kernel, the write returns only once memory has been reclaimed.
    const [reclaim, current] = [cgroups.file(pid, "memory.reclaim"), cgroups.file(pid, "memory.current")]
    run("sh", ["-c", `rm ${reclaim}; mkfifo ${reclaim}`])
    const releasing = fate(release, "mail")
    writeFileSync(current, String(200 * MB))
    await readFile(reclaim)
    expect(await releasing).toBe("done")
  })

  it("is denied for a terminal with a job in a cgroup below its own", async () => {
    const { desktop } = await machine()
    const { pid } = await started(desktop, "term", "echo; read _")
    const job = app(`exec script -qc 'echo $$; exec sleep 60' /dev/null`)
    const jobPid = Number(await new Promise((resolve) => job.stdout.once("data", resolve)))
    const cgroups = cgroupsOf({ [pid]: "app-term-1.scope" })
    mkdirSync(cgroups.file(pid, "tab.scope"))
    writeFileSync(cgroups.file(pid, "tab.scope/cgroup.procs"), `${jobPid}\n`)
    expect(Release.make(desktop, cgroups).hindrance("term")).toMatch(/cgroup of its own/)
  })

  it("is denied for a cgroup that holds another app or a whole session, and without cgroup v2", async () => {
    const { desktop } = await machine()
    const [term, game, clock] = await Promise.all(
      ["term", "game", "clock"].map((name) => started(desktop, name, "echo; read _"))
    )
    const units = { [term.pid]: "app-term-1.scope", [game.pid]: "app-term-1.scope", [clock.pid]: "session-2.scope" }
    const { hindrance } = Release.make(desktop, cgroupsOf(units))
    for (const name of ["term", "game", "clock"]) expect(hindrance(name)).toMatch(/cgroup of its own/)
    expect(Release.make(desktop, new Cgroups(scratch())).hindrance("term")).toMatch(/no cgroup v2/)
  })
})
