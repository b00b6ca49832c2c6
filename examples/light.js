// A provider. Run it once with `node light.js`: dipecs then knows it, and wakes it when it is called.
import { Capability, Provider } from "dipecs/aci"
import { Schema } from "effect"

const light = { on: false, name: "Desk lamp" }

const toggle = Capability.make(
  {
    id: "main.light.toggle",
    description: "Turns the light on or off. Without `on`, it flips the switch.",
    params: Schema.Struct({ on: Schema.optionalKey(Schema.Boolean) }),
    risk: "Low",
    permissions: ["light"],
    undo: "sub.light.restore"
  },
  ({ on = !light.on }) => {
    const was = light.on
    light.on = on
    return { on, was }
  }
)

// It is called with the result of what it undoes.
const restore = Capability.make(
  {
    id: "sub.light.restore",
    description: "Puts the switch back as it was before a toggle.",
    params: Schema.Struct({ on: Schema.Boolean, was: Schema.Boolean }),
    risk: "Low",
    permissions: ["light"]
  },
  ({ was }) => ({ on: (light.on = was) })
)

const state = Capability.make(
  { id: "sub.light.state", description: "Says whether the light is on, and its name.", risk: "Low" },
  () => light
)

// Medium risk is the default: a person approves each call.
const rename = Capability.make(
  {
    id: "main.light.rename",
    description: "Gives the light another name.",
    params: Schema.Struct({ name: Schema.String.check(Schema.isMinLength(1), Schema.isMaxLength(40)) }),
    permissions: ["light"]
  },
  ({ name }) => ({ name: (light.name = name) })
)

const { manifest } = await Provider.start({
  name: "light",
  permissions: ["light"],
  capabilities: [toggle, restore, state, rename]
})
console.log(`Serving. The manifest is ${manifest}`)
