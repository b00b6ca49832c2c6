/** Making secrets, recognizing them and keeping them in files. */
import { hash, randomBytes } from "node:crypto"
import { renameSync, rmSync, writeFileSync } from "node:fs"

export const newSecret = (): string => `dipecs_${randomBytes(32).toString("base64url")}`

/** Secrets are looked up by this, so the time that a lookup takes says nothing of them. */
export const digestOf = (secret: string): string => hash("sha256", secret)

/** Only its owner can read the file, and nobody sees half of it. */
export const writePrivately = (file: string, text: string): void => {
  // The mode applies only to a new file.
  rmSync(`${file}.partial`, { force: true })
  writeFileSync(`${file}.partial`, text, { mode: 0o600, flag: "wx" })
  renameSync(`${file}.partial`, file)
}
