import type { Status } from "../schema/Daemon.ts"
import type { DeviceId } from "../schema/Primitives.ts"
import type { Address } from "./Address.ts"

/** What every view is given. */
export interface Shown {
  readonly address: Address
  readonly status: Status
  /** Null until one has a decision. */
  readonly device: DeviceId | null
  readonly isRecording: boolean
}
