/** Every kind of source but `http`, as `--source` writes it. Each is a function of what follows the colon. */
export { source as "activitywatch[:URL]" } from "./activitywatch/ActivityWatch.ts"
export { source as "adb[:SERIAL]" } from "./android/Phones.ts"
export { source as "file:PATH" } from "./file/File.ts"
export { sources as linux } from "./linux/Linux.ts"
export { source as "socket:PATH" } from "./Socket.ts"
export { source as stdin } from "./Stdin.ts"
