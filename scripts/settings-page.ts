// Writes the table of docs/settings.md from the schema.
import { readFileSync, writeFileSync } from "node:fs"
import * as Keys from "../layers/config/Keys.ts"
import { toml } from "../layers/config/Starter.ts"

const page = "docs/settings.md"
const rows = Keys.all.map(
  ({ description, fallback, name }) => `| \`${name}\` | \`${toml(fallback)}\` | ${description} |\n`
)
const head = "| Key | Default | Means |\n|---|---|---|\n"
writeFileSync(page, readFileSync(page, "utf8").split(head)[0] + head + rows.join(""))
