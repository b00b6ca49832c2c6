/** Makes a phone's events. Android says most things several times and in several places, so only a change is one. */
import { foreground, screen, unseen, type WireEvent } from "../Envelope.ts"

export interface Status {
  readonly battery_pct: number | null
  readonly is_charging: boolean
  readonly network: string
  readonly ringer_mode: string
}

interface Post {
  readonly key: string
  readonly is_ongoing: boolean
  readonly category?: string | undefined
}

/** For a regular expression. It captures a package's name that is also an app id. */
export const app = String.raw`([A-Za-z][\w.]{0,254})`

/** Until Android has shown a notification, it takes the app's next version of it for a new one. */
const repostMs = 1000

export class Changes {
  readonly #last = new Map<string, string | boolean>()
  #status: Status = { battery_pct: null, is_charging: false, network: "Unknown", ringer_mode: "Unknown" }
  #post = { key: "", atMs: 0 }

  #isNews(topic: string, value: string | boolean): boolean {
    const isNews = this.#last.get(topic) !== value
    this.#last.set(topic, value)
    return isNews
  }

  get isAsleep(): boolean {
    return this.#last.get("screen") === false
  }

  /** Makes whatever is said next a change. */
  forget(): void {
    this.#last.clear()
  }

  foreground(timestamp_ms: number, package_name: string, activity: string = ""): WireEvent | null {
    // The settings app shows this while the phone starts.
    if (activity.endsWith(".FallbackHome") || !this.#isNews("foreground", package_name)) return null
    return foreground(timestamp_ms, package_name)
  }

  screen(timestamp_ms: number, isOn: boolean): WireEvent | null {
    if (!this.#isNews("screen", isOn)) return null
    if (!isOn) this.#last.delete("foreground")
    return screen(timestamp_ms, isOn ? "Interactive" : "NonInteractive")
  }

  lock(timestamp_ms: number, isShown: boolean): WireEvent | null {
    return this.#isNews("lock", isShown) ? screen(timestamp_ms, isShown ? "KeyguardShown" : "KeyguardHidden") : null
  }

  status(timestamp_ms: number, part: Partial<Status>): WireEvent | null {
    // A log may begin after the cable was plugged in.
    const isRising = (part.battery_pct ?? 0) > (this.#status.battery_pct ?? 100)
    this.#status = { ...this.#status, ...(isRising && { is_charging: true }), ...part }
    return this.#isNews("status", JSON.stringify(this.#status))
      ? { SystemState: { timestamp_ms, ...this.#status, ...unseen } }
      : null
  }

  memory(timestamp_ms: number, level: "Normal" | "Pressure"): WireEvent | null {
    return this.#isNews("memory", level) ? { MemoryState: { timestamp_ms, level } } : null
  }

  /** The key goes as far as the air gap, as the group that Android gives a notification without one. */
  posted(timestamp_ms: number, package_name: string, { category, is_ongoing, key }: Post): WireEvent | null {
    if (key === this.#post.key && Math.abs(timestamp_ms - this.#post.atMs) < repostMs) return null
    this.#post = { key, atMs: timestamp_ms }
    return {
      NotificationPosted: { timestamp_ms, package_name, category, is_ongoing, group_key: key, has_picture: false }
    }
  }
}
