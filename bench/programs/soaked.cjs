// Preloaded into a daemon. On SIGUSR2, its wall clock is ahead by the milliseconds in the file `clock` of its home.
// On SIGURG, it collects garbage and prints the bytes that are left.
const { readFileSync } = require("node:fs")

delete process.env.NODE_OPTIONS
let aheadMs = 0
process.on("SIGUSR2", () => (aheadMs = Number(readFileSync(`${process.env.HOME}/clock`, "utf8"))))
process.on("SIGURG", () => {
  require("node:v8").setFlagsFromString("--expose-gc")
  require("node:vm").runInNewContext("gc()")
  const { external, heapUsed } = process.memoryUsage()
  console.log(`${heapUsed + external}`)
})
const { now } = Date
globalThis.Date = new Proxy(Date, {
  construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [Date.now()], target)
})
Date.now = () => now() + aheadMs
