/** One SQLite connection, with its statements prepared once. It is synchronous, and loads nothing else, so a worker can run it. */
import { closeSync, existsSync, openSync } from "node:fs"
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite"

type Query = readonly [sql: string, params: ReadonlyArray<unknown>]

/** One statement, several as one transaction, or null to close. */
export type Request = { readonly one: Query } | { readonly all: ReadonlyArray<Query> } | null

export type Reply = { readonly rows: Array<Array<unknown>> } | { readonly error: string }

const maxPrepared = 200

export const make = (path: string): ((request: Request) => Reply) => {
  const prepared = new Map<string, StatementSync>()
  let opened: DatabaseSync | undefined

  const open = (): DatabaseSync => {
    // SQLite gives its other files the mode of this one. Closing a file drops the process's locks on it, so one that exists is left alone.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
    return new DatabaseSync(path)
  }

  const run = (db: DatabaseSync, [sql, params]: Query): Array<unknown> => {
    if (prepared.size === maxPrepared) prepared.clear()
    // A pragma may do its work while it is prepared.
    const statement = sql.startsWith("PRAGMA")
      ? db.prepare(sql)
      : prepared.getOrInsertComputed(sql, () => db.prepare(sql))
    // SQLite refuses any other value with an error.
    return statement.all(...(params as ReadonlyArray<SQLInputValue>))
  }

  const transact = (db: DatabaseSync, queries: ReadonlyArray<Query>): Array<Array<unknown>> => {
    db.exec("BEGIN IMMEDIATE")
    try {
      const results = queries.map((query) => run(db, query))
      db.exec("COMMIT")
      return results
    } finally {
      if (db.isTransaction) db.exec("ROLLBACK")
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
