/** Ids for apps that are known by a display name. Each name has its own. */
import * as Schema from "effect/Schema"
import { AppId } from "../schema/Primitives.ts"
import * as RecentRows from "../src/device/RecentRows.ts"

const isAppId = Schema.is(AppId)

/** Leaves letters and digits, in lower case and without accents. */
export const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "")

export const digest = (name: string): string => (RecentRows.digest(name.normalize()) ?? 0).toString(36)

export const idOf = (name: string): AppId =>
  isAppId(name) ? name : AppId.make(`${/[a-z][a-z0-9]{0,40}/.exec(fold(name))?.[0] ?? "app"}+${digest(name)}`)

/** For a name that may be anybody's, of which no word may pass. */
export const discreetIdOf = (name: string, isPersonal: boolean): AppId =>
  !isPersonal && isAppId(name) ? name : AppId.make(`app+${digest(name)}`)
