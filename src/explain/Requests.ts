/** What a person is asked to confirm, in plain words: an action, or forgetting. */
import type { Approval, Forgotten, Selection, Verdict } from "../../schema/Daemon.ts"
import { callerOf } from "../../schema/Primitives.ts"
import { clock, moment, printable, some } from "./Text.ts"
import * as Words from "./Words.ts"

export const ofApproval = (approval: Approval): Array<readonly [string, string]> => {
  const { action_id, action_type, asked_ms, call, device_id, expires_ms, risk, target } = approval
  return [
    ["Waiting", `${action_id}, since ${clock(asked_ms)} and until ${clock(expires_ms)}`],
    ["Asked by", callerOf(device_id) ?? `dipecs, for the device ${device_id}`],
    [
      "Would",
      `${Words.actionTypes[action_type].toLowerCase()} ${target?.replace(/^\w+:/, "")}${call && !call.runs ? ` of ${call.provider}` : ""}, at ${risk} risk`
    ],
    ...Words.under("By running", call?.runs ? [printable(JSON.stringify(call.runs))] : [])
  ]
}

export const ofVerdict = ({ approved, failure }: Verdict): string =>
  failure ? `It was allowed, and then failed: ${failure}.` : approved ? "Allowed." : "Denied."

export const ofSelection = ({ app, device, since_ms, until_ms }: Selection): string =>
  [
    "everything",
    app && `about ${app}`,
    device && `of device ${device}`,
    since_ms !== undefined && `since ${moment(since_ms)}`,
    until_ms !== undefined && `before ${moment(until_ms)}`
  ]
    .filter(Boolean)
    .join(" ")

export const warningOf = ({ since_ms, until_ms }: Selection): string =>
  `It cannot be undone${(since_ms ?? until_ms) === undefined ? "" : ", and habits are learned again from what stays stored"}.`

export const ofForgotten = (selection: Selection, { events }: Forgotten): string =>
  events === 0
    ? `No stored event matches. Whatever was learned is forgotten all the same: ${ofSelection(selection)}.`
    : `Forgot ${ofSelection(selection)}: ${some(events, "stored event")}, and what was learned.`
