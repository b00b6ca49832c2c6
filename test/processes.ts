import { spawn, spawnSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { expect, inject, onTestFinished } from "vitest"
import { cli, DaemonProcess, environment, until } from "../bench/DaemonProcess.ts"
import * as Postgres from "../bench/Postgres.ts"

export const root = resolve(import.meta.dirname, "..")
export { cli, until }

export const run = (command, args, options = {}) =>
  spawnSync(command, args, { encoding: "utf8", maxBuffer: 2 ** 28, timeout: 240_000, cwd: root, ...options })
export const node = (args, options) => run(process.execPath, args, options)
export const dipecs = (args, options) => node([cli, ...args], { env: environment("/nonexistent"), ...options })

/** An empty folder that goes when the test ends. */
export const scratch = () => {
  const folder = mkdtempSync(join(tmpdir(), "dipecs-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")
export const parseLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))

export const bytesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .map((entry) => (entry.isFile() ? readFileSync(join(folder, entry.name), "latin1") : ""))
    .join("")

export const eventsIn = (records) => records.flatMap(({ events = [] }) => events)

/** The server's URL, in the project that runs the store's tests on PostgreSQL. */
export const postgres = process.env.VITEST && inject("postgres")

const newDatabase = () => {
  const name = `test_${randomUUID().slice(0, 8)}`
  Postgres.client("psql", postgres, "-c", `CREATE DATABASE ${name}`)
  return postgres.replace(/\w+$/, name)
}

/** A user's home, with its own settings and data. */
export const home = () => {
  const [path, database] = [scratch(), postgres && newDatabase()]
  if (database) {
    mkdirSync(join(path, "config/dipecs"), { recursive: true })
    writeFileSync(join(path, "config/dipecs/config.toml"), `database_url = "${database}"`)
  }
  const command = (args, { env, ...options } = {}) =>
    dipecs(args, { cwd: path, env: environment(path, env), ...options })
  const json = (...args) => {
    const { status, stderr, stdout } = command([...args, "--json"])
    expect(status, stderr).toBe(0)
    return stdout === "" ? [] : parseLines(stdout)
  }
  const spawn = (sources, env, wrapper) => {
    const daemon = new DaemonProcess(
      path,
      sources.flatMap((source) => ["--source", source]),
      env,
      wrapper
    )
    onTestFinished(() => daemon.stop("SIGKILL"))
    return daemon
  }
  const folder = join(path, "data/dipecs")
  return {
    path,
    folder,
    database,
    at: (name) => join(path, name),
    command,
    json,
    spawn,
    start: (...args) => spawn(...args).ready(),
    /** Runs a daemon over rows, to their end. */
    feed: (rows, env) =>
      expect(command(["run", "--source", "stdin", "--port", "0"], { input: jsonl(rows), env }).status).toBe(0),
    apps: () => eventsIn(json("traces")).map(({ app }) => app),
    storedBytes: () => bytesIn(folder) + (database ? Postgres.client("pg_dump", database) : "")
  }
}

/** Runs one statement on a user's store. */
export const sqlIn = (user, sql) => {
  if (user.database)
    return sql.startsWith("SELECT")
      ? Postgres.rows(user.database, sql)
      : Postgres.client("psql", user.database, "-c", sql)
  using db = new DatabaseSync(join(user.folder, "dipecs.db"), { timeout: 5000 })
  return sql.startsWith("SELECT") ? db.prepare(sql).all() : db.exec(sql)
}

/** A shell script as an app in a session of its own, which is ready when it has printed. */
export const app = (script) => {
  const child = spawn("sh", ["-c", script], { detached: true })
  const kill = () => spawnSync("sh", ["-c", `kill -9 -${child.pid}`])
  onTestFinished(kill)
  return Object.assign(child, { ready: once(child.stdout, "data"), end: () => (kill(), once(child, "exit")) })
}
