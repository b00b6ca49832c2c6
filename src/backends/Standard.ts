/** The backend in each place of the chain, unless the program provides another. The daemon provides its cloud model. */
export { layerOff as cloudLlm } from "./CloudLlm.ts"
export { layer as localEvaluator } from "./LocalEvaluator.ts"
export { layer as ruleBased } from "./RuleBased.ts"
