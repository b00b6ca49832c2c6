/** A PostgreSQL server of its own on loopback, from Debian's package. The tests use it too. */
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

const versions = "/usr/lib/postgresql"

const program = (name: string): string =>
  existsSync(versions) ? join(versions, readdirSync(versions).toSorted().at(-1) ?? "", "bin", name) : name

export const freePort = async (): Promise<number> => {
  const server = createServer().listen(0, "127.0.0.1")
  await once(server, "listening")
  const { port } = Object(server.address())
  await once(server.close(), "close")
  return port
}

/** Runs one of its client programs. */
export const client = (name: string, url: string, ...args: ReadonlyArray<string>): string =>
  execFileSync(program(name), ["--dbname", url, ...args], { encoding: "utf8", maxBuffer: 2 ** 30 })

export const rows = <Row>(url: string, query: string): Array<Row> =>
  JSON.parse(client("psql", url, "-XAtc", `SELECT coalesce(json_agg(found), '[]') FROM (${query}) AS found`))

/** It refuses to run as root. */
const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined

export class Postgres {
  readonly url: string
  readonly #folder = mkdtempSync(join(tmpdir(), "dipecs-postgres-"))

  constructor(port: number) {
    this.url = `postgres://dipecs@127.0.0.1:${port}/postgres`
    if (user) chownSync(this.#folder, user.uid, user.gid)
    this.#run("initdb", "--username=dipecs", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
    this.#run("pg_ctl", "start", "-l", "log", "-o", `-p ${port} -k '' -h 127.0.0.1`)
  }

  #run(name: string, ...args: ReadonlyArray<string>): void {
    execFileSync(program(name), ["-D", this.#folder, ...args], { ...user, cwd: this.#folder, stdio: "ignore" })
  }

  /** How many nodes have a share of the devices. The engine holds a lock for each shard. */
  sharers(): number {
    return rows(this.url, "SELECT pid FROM pg_locks WHERE locktype = 'advisory' GROUP BY pid HAVING count(*) > 20")
      .length
  }

  /** As after a power cut. */
  restart(): void {
    this.#run("pg_ctl", "restart", "-l", "log", "-m", "immediate")
  }

  stop(): void {
    this.#run("pg_ctl", "stop", "-m", "immediate")
    rmSync(this.#folder, { recursive: true })
  }
}
