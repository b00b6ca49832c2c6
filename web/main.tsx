import { render } from "preact"
import { App } from "./App.tsx"
import * as Session from "./Session.ts"

// A link that is pasted over the open page changes only the fragment.
addEventListener("hashchange", Session.redeemLink)
await Session.redeemLink()
render(<App />, document.querySelector("#app") ?? document.body)
