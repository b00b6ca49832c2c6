/** The modules that are loaded on demand, so that no command pays for another's libraries. */
import * as Effect from "effect/Effect"

export const folder = Effect.promise(() => import("./Folder.ts"))
export const browser = Effect.promise(() => import("./Browser.ts"))
export const showing = Effect.promise(() => import("./Showing.ts"))
export const calling = Effect.promise(() => import("./Calling.ts"))
export const mcp = Effect.promise(() => import("../layers/aci/Mcp.ts"))
export const checkup = Effect.promise(() => import("./Checkup.ts"))
export const lesson = Effect.promise(() => import("./Lesson.ts"))
export const cloud = Effect.promise(() => import("../layers/cloud/NodeCloud.ts"))
export const sources = Effect.promise(() => import("../layers/sources/Sources.ts"))
export const foreground = Effect.promise(() => import("./Foreground.ts"))
