/** Gives a stand-in phone its apps, and the tools that act on them, with each version's ways to fail. */
import { join } from "node:path"

/** `quirks` are words: `no_trim` (am lacks the command), `deaf` (commands exit 0 and do nothing), `no_idle` (no such service). */
export const install = (phone, apps, quirks = []) => {
  for (const [app, { hasReceiver = true, isRunning = false, isStopped = false } = {}] of Object.entries(apps)) {
    const folder = phone.version === 10 ? `data/app/${app}-Zm9v==` : `data/app/~~YmFy==/${app}-Zm9v==`
    phone.write(`${folder}/base.apk`, "a".repeat(3 << 20))
    phone.write(`${folder}/oat/arm64/base.odex`, "o".repeat(1 << 19))
    phone.write(`apps/${app}/path`, `package:${join(phone.folder, folder, "base.apk")}\n`)
    phone.write(
      `apps/${app}/dump`,
      `${hasReceiver ? `  1f ${app}/androidx.profileinstaller.ProfileInstallReceiver filter 2e` : ""}\n  User 0: stopped=${isStopped}\n  User 999: installed=false stopped=true\n`
    )
    if (isRunning) phone.write(`apps/${app}/pid`, "4321\n")
  }
  const thrown =
    phone.version === 10
      ? "Exception occurred while executing:"
      : "Exception occurred while executing 'send-trim-memory':"
  const unless = (quirk, script) => (quirks.includes(quirk) ? ":" : script)
  phone.tool("pm", 'exec /bin/cat "apps/$2/path" 2>/dev/null')
  phone.tool("pidof", 'exec /bin/cat "apps/$1/pid" 2>/dev/null')
  phone.tool("dumpsys-package", '/bin/cat "apps/$1/dump"')
  phone.tool(
    "cmd-package",
    `[ "$1" = list ] && [ "$3" != --user ] && echo "java.lang.SecurityException: Shell does not have permission to access user 150" >&2 && exit 255
    [ "$1" = list ] && echo "package:$6.other uid:10999" && [ -d "apps/$6" ] && echo "package:$6 uid:10123"
    [ "$1" = resolve-activity ] && echo "priority=0" && echo "$5/.Main"; true`
  )
  if (!quirks.includes("no_idle"))
    phone.tool(
      "cmd-deviceidle",
      `if [ $# = 1 ]; then /bin/cat exempt 2>/dev/null; true; else ${unless("deaf", 'echo "UID=10123: +$3ms - shell" >> exempt')}; fi`
    )
  phone.tool(
    "am",
    `throw() { printf '%s\\njava.lang.IllegalArgumentException: %s\\n' "${thrown}" "$1" >&2; exit 255; }
    case $1 in
      help) ${unless("no_trim", "echo '  send-trim-memory [--user <USER_ID>] <PROCESS>'")} ;;
      ${quirks.includes("no_trim") ? "absent" : "send-trim-memory"})
        [ -f "apps/$2/pid" ] || throw "Unknown process: $2"
        [ -f "apps/$2/trim" ] && throw "Unable to set a higher trim level than current level"
        ${unless("deaf", 'echo "$3" > "apps/$2/trim"')} ;;
      broadcast) echo "Broadcast completed: result=0"; ${unless("deaf", 'echo 777 > "apps/${3%/*}/pid"')} ;;
      kill) rm -f "apps/$2/pid" ;;
      start) [ -f "apps/\${4%/*}/pid" ] && echo "TotalTime: 300" || echo "TotalTime: 500" ;;
      *) echo "Unknown command: $1"; exit 255 ;;
    esac`
  )
}
