/** The thread that sifts blocks of whole lines for `Jsonl`, with the standard ingress and air gap. */
import { Packr } from "msgpackr/pack"
import { parentPort } from "node:worker_threads"
import { localDevice } from "../../../schema/Primitives.ts"
import { sanitize } from "../../../src/airgap/AirGap.ts"
import * as Ingress from "../../../src/ingress/Ingress.ts"
import { Splitter } from "../../../src/ingress/Lines.ts"
import * as Sieve from "../../../src/ingress/Sieve.ts"

const sift = Sieve.make(Ingress.make(), { sanitize })
const splitter = new Splitter()
// Unpacking takes a fifth of the time that a structured clone or JSON would take from the main thread.
const packer = new Packr({ sequential: true })

parentPort?.on("message", ({ buffer, byteOffset, length }: Uint8Array) => {
  const outcomes = splitter.push(Buffer.from(buffer, byteOffset, length)).map((line) => sift(line, localDevice))
  // A message takes a view's whole buffer along, and the packer's is large.
  parentPort?.postMessage(new Uint8Array(packer.pack(outcomes)), [])
})
