/** The cloud model for a command. This module is loaded on demand. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Layer from "effect/Layer"
import type { CloudLlm } from "../../src/backends/CloudLlm.ts"
import * as OpenAiCompatible from "./OpenAiCompatible.ts"

export const layer: Layer.Layer<CloudLlm> = Layer.provide(OpenAiCompatible.layer, NodeHttpClient.layerNodeHttp)
