/** What waits for approval, and what each provider offers. Their words are other programs', and stay text. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { VNode } from "preact"
import { useState } from "preact/hooks"
import * as Aci from "../../schema/Aci.ts"
import type { Approval } from "../../schema/Daemon.ts"
import * as Requests from "../../src/explain/Requests.ts"
import { printable, printableJson } from "../../src/explain/Text.ts"
import { api, type Failure } from "../Client.ts"
import { refresh, useDeed, useQuery } from "../Hooks.ts"
import { Badge, Card, Empty, Facts, Loaded, Notice, Said, Verbatim } from "../parts/Elements.tsx"
import * as SchemaForm from "../parts/SchemaForm.tsx"
import type { Shown } from "../Shown.ts"

const riskTones = { Low: "plain", Medium: "warn", High: "bad" } as const
const stateTones = { ready: "good", stopped: "plain", failing: "bad", not_granted: "warn", refused: "bad" } as const

const Approvals = ({ count }: { readonly count: number | undefined }): VNode => {
  const waiting = useQuery(() => api.approvals(), [count], 5000)
  const deed = useDeed()
  const review = ({ action_id: id, asked_ms }: Approval, approved: boolean): void =>
    deed.run(
      Effect.flatMap(api.review({ params: { id }, payload: { approved, asked_ms } }), (verdict) =>
        verdict.failure
          ? Effect.fail({ _tag: "Failed", message: Requests.ofVerdict(verdict) })
          : Effect.succeed(Requests.ofVerdict(verdict))
      )
    )
  const request = (approval: Approval): VNode => (
    <li class="stack" key={approval.action_id}>
      <Facts
        lines={[
          ...Requests.ofApproval(approval),
          ...(approval.call
            ? ([
                ["Which says", printable(approval.call.description)],
                ["With", <Verbatim text={printableJson(approval.call.params)} />]
              ] as const)
            : [])
        ]}
      />
      <div class="row">
        <button class="primary" onClick={() => review(approval, true)}>
          Allow once
        </button>
        <button onClick={() => review(approval, false)}>Deny</button>
      </div>
    </li>
  )
  return (
    <Card title="Waiting for your approval">
      <Loaded query={waiting}>
        {(all) =>
          all.length > 0 ? (
            <ul class="list">{all.map(request)}</ul>
          ) : (
            <small>Nothing waits. An action of Medium risk shows here before it runs.</small>
          )
        }
      </Loaded>
      <Said deed={deed} />
    </Card>
  )
}

/** Follows a call that waits for approval to its end. It asks without waiting, so as to hold none of the browser's few connections. */
const call = (action: string, params: unknown, tell: (response: Aci.Response) => void): Effect.Effect<void, Failure> =>
  Effect.flatMap(api.call({ payload: { action, params } }), (response) => {
    const { code, detail } = response.error ?? {}
    tell(response)
    if (code !== "pending" || !Predicate.hasProperty(detail, "call_id")) return Effect.void
    if (action !== Aci.resultAction) refresh()
    return Effect.delay(call(Aci.resultAction, { call_id: detail.call_id }, tell), 500)
  })

const Answer = ({ response: { code, data, error } }: { readonly response: Aci.Response }): VNode => {
  if (error === undefined) return <Verbatim text={printableJson(data)} />
  if (error.code === "pending") return <Notice tone="warn">It waits for your approval, at the top of this page.</Notice>
  return <Notice tone="bad">{printable(`${error.message} (${code} ${error.code})`)}</Notice>
}

const Offer = ({ offer: { description, id, params_schema, risk } }: { readonly offer: Aci.Offer }): VNode => {
  const fields = SchemaForm.fieldsOf(params_schema)
  const [response, setResponse] = useState<Aci.Response>()
  const deed = useDeed()
  return (
    <details class="offer">
      <summary>
        <span class="spring">
          <code>{id}</code>
          <small>{printable(description.replace(/\s+/g, " "))}</small>
        </span>
        <Badge tone={riskTones[risk]}>{risk} risk</Badge>
      </summary>
      <form
        class="stack"
        aria-label={id}
        onSubmit={(event) => {
          event.preventDefault()
          const values = SchemaForm.valuesOf(fields, new FormData(event.currentTarget))
          setResponse(undefined)
          deed.run(Effect.flatMap(values, (params) => call(id, params, setResponse)))
        }}
      >
        <SchemaForm.Fields fields={fields} />
        <button class="primary" aria-disabled={deed.isBusy}>
          Call it
        </button>
        <Said deed={deed} />
        {response && <Answer response={response} />}
      </form>
    </details>
  )
}

const Provider = (props: {
  readonly provider: Aci.ProviderStatus
  readonly offers: ReadonlyArray<Aci.Offer>
}): VNode => {
  const { detail, name, permissions, state } = props.provider
  return (
    <Card title={name} aside={<Badge tone={stateTones[state]}>{state.replace("_", " ")}</Badge>}>
      {permissions.length > 0 && <small>Permissions: {permissions.join(", ")}</small>}
      {detail && <p>{printable(detail)}</p>}
      <ul class="list">
        {props.offers.map((offer) => (
          <li key={offer.id}>
            <Offer offer={offer} />
          </li>
        ))}
      </ul>
    </Card>
  )
}

const Offered = ({ status }: Pick<Shown, "status">): VNode => (
  <>
    <Approvals count={status.daemon?.queues.Evaluating} />
    <Loaded query={useQuery(() => api.capabilities(), [], 10_000)}>
      {({ capabilities, providers }) =>
        providers.map((provider) => (
          <Provider
            key={provider.name}
            provider={provider}
            offers={capabilities.filter((offer) => offer.provider === provider.name)}
          />
        ))
      }
    </Loaded>
  </>
)

export const Capabilities = ({ isRecording, status }: Shown): VNode =>
  isRecording ? (
    <Empty title="A recording calls nothing">
      To try what other programs offer, start <code>dipecs run</code> and then <code>dipecs open</code>.
    </Empty>
  ) : (
    <Offered status={status} />
  )
