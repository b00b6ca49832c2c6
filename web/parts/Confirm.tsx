import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"

interface Props {
  readonly question: string
  readonly warning: string
  readonly deed: string
  readonly onAnswer: (isConfirmed: boolean) => void
}

/** Asks before what cannot be undone. The focus starts on the way out. */
export const Confirm = ({ deed, onAnswer, question, warning }: Props): VNode => {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} aria-label={question} onClose={() => onAnswer(dialog.current?.returnValue === "yes")}>
      <h2>{question}</h2>
      <p>{warning}</p>
      <div class="row">
        <span class="spring" />
        <button onClick={() => dialog.current?.close()}>Cancel</button>
        <button class="danger" onClick={() => dialog.current?.close("yes")}>
          {deed}
        </button>
      </div>
    </dialog>
  )
}
