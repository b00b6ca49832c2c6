import { hostname } from "node:os"
import { serve } from "../../servers.ts"

export const title = "Salary review of Zoë marker"

export const event = (ms, seconds, data) => ({ timestamp: new Date(ms).toISOString(), duration: seconds, data })
export const window = (ms, app, seconds = 0) => event(ms, seconds, { app, title, url: `https://example.org/${title}` })
export const presence = (ms, status, seconds = 0) => event(ms, seconds, { status })

export const routine = (apps, count, from, stepMs = 300_000) =>
  Array.from({ length: count }, (_, at) => window(from + at * stepMs, apps[at % apps.length], stepMs / 1000 - 1))

export const bucketsOf = (windows, afk = [], host = hostname()) => ({
  [`aw-watcher-window_${host}`]: { type: "currentwindow", hostname: host, events: windows },
  [`aw-watcher-afk_${host}`]: { type: "afkstatus", hostname: host, events: afk }
})

/** Newest first, and cut to fit the range. */
export const select = (events, query) => {
  const [start, end] = [Date.parse(query.get("start")) || 0, Date.parse(query.get("end")) || Infinity]
  return events
    .map(({ data, duration, timestamp }) => [Date.parse(timestamp), Date.parse(timestamp) + duration * 1000, data])
    .filter(([from, to]) => to >= start && from <= end)
    .sort((a, b) => b[0] - a[0])
    .slice(0, Number(query.get("limit") ?? Infinity))
    .map(([from, to, data]) => event(Math.max(from, start), (Math.min(to, end) - Math.max(from, start)) / 1000, data))
}

export const answering =
  (buckets) =>
  ({ path }, response) => {
    const { pathname, searchParams } = new URL(path, "http://127.0.0.1")
    const id = /^\/api\/0\/buckets\/(.+)\/events$/.exec(pathname)?.[1]
    const body = id ? select(buckets[decodeURIComponent(id)].events, searchParams) : buckets
    response.end(JSON.stringify(body, (key, value) => (key === "events" ? undefined : value)))
  }

export const standIn = (buckets) => serve(answering(buckets))
