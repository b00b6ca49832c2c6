/** Whether a URL names this machine. `URL` has already put other spellings of an address into these forms. */
export const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname)
