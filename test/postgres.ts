// One server for the project that runs the store's tests on PostgreSQL.
import { freePort, Postgres } from "../bench/Postgres.ts"

export default async ({ provide }) => {
  const server = new Postgres(await freePort())
  provide("postgres", server.url)
  return () => server.stop()
}
