/** The thread that sifts blocks of whole lines for `Jsonl`, with the standard ingress and air gap. */
import { parentPort } from "node:worker_threads"
import { localDevice } from "../../../schema/Primitives.ts"
import { sanitize } from "../../../src/airgap/AirGap.ts"
import * as Ingress from "../../../src/ingress/Ingress.ts"
import { Splitter } from "../../../src/ingress/Lines.ts"
import * as Sieve from "../../../src/ingress/Sieve.ts"
import * as Codebook from "./Codebook.ts"

const sift = Sieve.make(Ingress.make(), { sanitize })
const splitter = new Splitter()
const encode = Codebook.encoder()

parentPort?.on("message", ({ buffer, byteOffset, length }: Uint8Array) => {
  const lines = splitter.push(Buffer.from(buffer, byteOffset, length))
  parentPort?.postMessage(encode(lines.map((line) => sift(line, localDevice))), [])
})
