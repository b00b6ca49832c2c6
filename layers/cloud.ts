/** `dipecs/cloud`: CloudLlm on an OpenAI-compatible endpoint, over whichever `HttpClient` the program provides. */
export { layer } from "./cloud/OpenAiCompatible.ts"
