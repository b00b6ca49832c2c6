/** The thread that the daemon's store runs in. It answers requests in their order. */
import { parentPort, workerData } from "node:worker_threads"
import * as Driver from "./Driver.ts"

const answer = Driver.make(workerData)
parentPort?.on("message", (request: Driver.Request) => {
  parentPort?.postMessage(answer(request), [])
  if (request === null) parentPort?.close()
})
