/** `dipecs/aci`: offer capabilities to dipecs. */
export * as Aci from "../schema/Aci.ts"
export { AciError } from "./aci/AciError.ts"
export * as Capability from "./aci/provider/Capability.ts"
export * as Native from "./aci/provider/Native.ts"
export * as Provider from "./aci/provider/Provider.ts"
export * as Endpoint from "./aci/transport/Endpoint.ts"
