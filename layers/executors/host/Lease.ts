/** A setting that KeepAlive changed, with all that is needed to undo it, also in another run. */
import { closeSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs"
import * as Proc from "../../host/Proc.ts"

interface Change {
  readonly before: number
  readonly value: number
}

/** Children inherit `oom_score_adj`. The value is one that nothing else uses, so they are known by it, wherever they went. */
interface Score extends Change {
  readonly holders: ReadonlyArray<Proc.Identity>
  readonly since: number
}

/** A cgroup that was made again under its name has another inode. */
interface Low extends Change {
  readonly file: string
  readonly inode: number | undefined
}

export interface Lease {
  readonly boot: string
  readonly score: Score | undefined
  readonly low: Low | undefined
}

export const scoreOf = ({ pid }: { readonly pid: number }): number =>
  Number.parseInt(Proc.text(`/proc/${pid}/oom_score_adj`))

/** Says whether it took. An open file of `/proc` stays with its process, so checking after the open leaves a reused pid no gap. */
export const setScore = (process: Proc.Identity, from: number, to: number): boolean => {
  const fd = Proc.attempt(() => openSync(`/proc/${process.pid}/oom_score_adj`, "r+"))
  if (fd === undefined) return false
  Proc.attempt(() => Proc.isAlive(process) && Number(readFileSync(fd, "utf8")) === from && writeSync(fd, String(to), 0))
  closeSync(fd)
  return Proc.isAlive(process) && scoreOf(process) === to
}

export const inodeOf = (file: string): number | undefined => Proc.attempt(() => statSync(file).ino)

export const setLow = ({ file, inode }: Low, from: number, to: number): boolean => {
  const holds = (value: number): boolean => inodeOf(file) === inode && Number.parseInt(Proc.text(file)) === value
  if (holds(from)) Proc.attempt(() => writeFileSync(file, String(to)))
  return holds(to)
}

/** What somebody has changed since is left as they set it. */
export const undo = ({ boot, low, score }: Lease): void => {
  if (boot !== Proc.bootId()) return
  if (low) setLow(low, low.value, low.before)
  if (score === undefined) return
  const isHolder = ({ pid, started }: Proc.Identity): boolean =>
    started >= score.since || score.holders.some((holder) => holder.pid === pid && holder.started === started)
  // Again, for a child that was born during the first pass.
  for (let pass = 0; pass < 2; pass++)
    for (const each of Proc.all())
      if (isHolder(each) && scoreOf(each) === score.value) setScore(each, score.value, score.before)
}
