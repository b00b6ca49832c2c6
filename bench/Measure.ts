/** Timing whole processes. */
import { spawnSync } from "node:child_process"

export type Figure = readonly [what: string, value: number, unit: string]

export interface Cost {
  readonly seconds: number
  readonly peakMb: number
}

const reportPeak = `data:text/javascript,import{writeSync}from"node:fs";import{isMainThread}from"node:worker_threads";
  if(isMainThread)process.on("exit",()=>writeSync(3,String(process.resourceUsage().maxRSS)))`

export const node = (args: ReadonlyArray<string>): Cost => {
  const start = performance.now()
  const { output, status, stderr } = spawnSync(process.execPath, ["--import", reportPeak, ...args], {
    stdio: ["ignore", "ignore", "pipe", "pipe"]
  })
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`)
  return { seconds: (performance.now() - start) / 1000, peakMb: Number(output[3]) / 1024 }
}

export const median = (values: ReadonlyArray<number>): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN

export const round = (value: number): number => Number(value.toPrecision(3))
