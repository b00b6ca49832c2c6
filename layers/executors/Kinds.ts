/** Every executor of devices. Each module is a `Kind` of `Executors.ts`. */
export * as Host from "./host/Host.ts"
export * as PhoneApp from "./bridge/Bridge.ts"
export * as Phones from "./adb/Phones.ts"
