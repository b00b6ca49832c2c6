import type { VNode } from "preact"
import { setToken } from "../Client.ts"
import { useEvents } from "../Hooks.ts"
import { Notice } from "../parts/Elements.tsx"
import { whySignedOut } from "../Session.ts"

export const SignIn = (): VNode => {
  useEvents("storage")
  const why = whySignedOut()
  return (
    <main class="door">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault()
          setToken(String(new FormData(event.currentTarget).get("token")).trim())
        }}
      >
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to dipecs</h1>
        {why && <Notice tone="warn">{why}</Notice>}
        <p>Run this where the daemon runs. It opens this page, signed in.</p>
        <pre>dipecs open</pre>
        <label class="field">
          Or paste a token
          <input name="token" type="password" autocomplete="off" pattern="[ -~]+" required />
        </label>
        <button class="primary">Sign in</button>
      </form>
    </main>
  )
}
