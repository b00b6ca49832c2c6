/** Launchers, system UI and desktop shells. They are passed through on the way to an app, so they are context: never a forecast and never a target. */
import type { Settings } from "../../schema/Settings.ts"

// Listed by name, not matched by "launcher": a game's launcher is an app like any other.
const android = `android com.android.systemui com.android.intentresolver com.android.permissioncontroller
  com.google.android.permissioncontroller com.android.launcher com.android.launcher2 com.android.launcher3
  com.google.android.launcher com.google.android.apps.nexuslauncher com.sec.android.app.launcher
  com.sec.android.app.easylauncher com.miui.home com.mi.android.globallauncher com.huawei.android.launcher
  com.hihonor.android.launcher com.oppo.launcher com.bbk.launcher2 net.oneplus.launcher com.motorola.launcher3
  com.nothing.launcher com.lge.launcher2 com.lge.launcher3 com.htc.launcher com.sonyericsson.home com.sonymobile.home
  com.sonymobile.launcher com.asus.launcher com.meizu.flyme.launcher com.transsion.hilauncher
  com.transsion.XOSLauncher com.zte.mifavor.launcher com.teslacoilsw.launcher com.microsoft.launcher
  org.lineageos.trebuchet com.cyanogenmod.trebuchet app.lawnchair bitpit.launcher fr.neamar.kiss`

const desktop = `gnome-shell org.gnome.Shell plasmashell org.kde.plasmashell krunner org.kde.krunner xfdesktop
  xfce4-panel mate-panel lxpanel lxqt-panel cinnamon budgie-panel rofi wofi fuzzel dmenu ulauncher loginwindow
  com.apple.dock LockApp.exe SearchApp.exe SearchHost.exe SearchUI.exe ShellExperienceHost.exe
  StartMenuExperienceHost.exe`

/** Tells the built-in shells and those of the `shell_apps` setting. */
export const matcher = (settings: Settings): ((app: string) => boolean) => {
  const shells = new Set([...`${android} ${desktop} ${desktop.toLowerCase()}`.split(/\s+/), ...settings.shell_apps])
  return (app) => shells.has(app)
}
