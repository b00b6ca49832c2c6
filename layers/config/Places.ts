/** Where dipecs keeps its files, unless it is told otherwise. */
import * as Effect from "effect/Effect"
import * as UserDirectories from "effect/persistence/UserDirectories"
import { homedir } from "node:os"
import { join, resolve } from "node:path"

const directories = UserDirectories.make()

export const configFolder = Effect.orElseSucceed(directories.config("dipecs"), () => join(homedir(), ".config/dipecs"))

export const dataFolder = Effect.orElseSucceed(directories.data("dipecs"), () => join(homedir(), ".local/share/dipecs"))

/** A path in the file is taken from the file's folder, so that it means the same wherever a command is run. */
export const located = (path: string, folder: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir()))
