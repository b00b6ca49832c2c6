/** `dipecs/testing`: stand-ins for the outside world. */
export { MemoryTrace } from "./testing/MemoryTrace.ts"
export { RecordingExecutor } from "./testing/RecordingExecutor.ts"
export * as Rows from "./testing/Rows.ts"
export { ScriptedBackend } from "./testing/ScriptedBackend.ts"
