/** One libsql connection, with its statements prepared once. It is synchronous, and loads nothing else, so a worker can run it. */
import Database from "libsql"
import { closeSync, existsSync, openSync } from "node:fs"

type Query = readonly [sql: string, params: ReadonlyArray<unknown>]

/** One statement, several as one transaction, or null to close. */
export type Request = { readonly one: Query } | { readonly all: ReadonlyArray<Query> } | null

export type Reply = { readonly rows: Array<Array<unknown>> } | { readonly error: string }

const maxPrepared = 200

export const make = (path: string): ((request: Request) => Reply) => {
  const prepared = new Map<string, Database.Statement>()
  let opened: Database.Database | undefined

  const open = (): Database.Database => {
    // SQLite gives its other files the mode of this one. Closing a file drops the process's locks on it, so one that exists is left alone.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
    return new Database(path)
  }

  const run = (db: Database.Database, [sql, params]: Query): Array<unknown> => {
    const statement = prepared.get(sql) ?? db.prepare(sql)
    // One that fails is not kept, because libsql leaves it unfinished.
    prepared.delete(sql)
    const rows = statement.reader ? statement.all(params) : (statement.run(params), [])
    if (prepared.size === maxPrepared) prepared.clear()
    if (!sql.startsWith("PRAGMA")) prepared.set(sql, statement)
    return rows
  }

  const transact = (db: Database.Database, queries: ReadonlyArray<Query>): Array<Array<unknown>> => {
    db.exec("BEGIN IMMEDIATE")
    try {
      const results = queries.map((query) => run(db, query))
      db.exec("COMMIT")
      return results
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK")
    }
  }

  return (request) => {
    try {
      if (request === null) return (opened?.close(), { rows: [] })
      const db = (opened ??= open())
      return { rows: "one" in request ? [run(db, request.one)] : transact(db, request.all) }
    } catch (error) {
      return { error: error instanceof Error ? error.message : String(error) }
    }
  }
}
