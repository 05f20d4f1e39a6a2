import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cannotStart } from './readiness.js';
import type { Channel, Shell } from './shell.js';

export const VNC_SOCKET = 'vnc';

/** An X authority file with one cookie for any display, as escapes for `printf`. */
function authority(): string {
  const field = (bytes: Buffer): number[] => [0, bytes.length, ...bytes];
  const fields = [Buffer.alloc(0), Buffer.alloc(0), Buffer.from('MIT-MAGIC-COOKIE-1'), randomBytes(16)];
  return [0xff, 0xff, ...fields.flatMap(field)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

/** The clipboard does not cross VNC: it may hold a password, and anyone who may watch would get it. */
const XVNC = `exec Xvnc "$DISPLAY" -geometry "$1" -depth 24 -displayfd 1 -auth "$XAUTHORITY" -nolisten tcp -nolisten unix \
  -rfbport -1 -rfbunixpath "$TMPDIR/${VNC_SOCKET}" -rfbunixmode 0600 -SecurityTypes None -AlwaysShared -UseBlacklist=0 \
  -AcceptSetDesktopSize=0 -AcceptCutText=0 -SendCutText=0 -FrameRate 30 -s 0 -desktop Muster`;

const plugins = ['applicationsmenu', 'tasklist', 'clock'];

/** The stock panels have plugins that may not be installed, and buttons that log out. */
const PANEL = `<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
      <property name="length" type="uint" value="100"/>
      <property name="size" type="uint" value="26"/>
      <property name="plugin-ids" type="array">${plugins.map((_, at) => `<value type="int" value="${at + 1}"/>`).join('')}</property>
    </property>
  </property>
  <property name="plugins" type="empty">${plugins.map((name, at) => `<property name="plugin-${at + 1}" type="string" value="${name}"/>`).join('')}</property>
</channel>`;

/** One colour and no icons: a wallpaper is slow to draw, and makes each screenshot many times larger. */
const BACKDROP = `<channel name="xfce4-desktop" version="1.0">
  <property name="desktop-icons" type="empty"><property name="style" type="int" value="0"/></property>
  <property name="backdrop" type="empty"><property name="screen0" type="empty">
    <property name="monitorVNC-0" type="empty"><property name="workspace0" type="empty">
      <property name="image-style" type="int" value="0"/>
      <property name="color-style" type="int" value="0"/>
    </property></property>
  </property></property>
</channel>`;

/** A Chromium from the menu would have neither the bot's profile nor its settings. The rest would start nothing. */
const NOT_IN_MENU = 'chromium xfce4-web-browser xfce4-session-logout xfce4-mail-reader xfce4-file-manager';

/** Xfce's own entry for a terminal comes with its settings manager, which a screen does not need. */
const TERMINAL = `[Desktop Entry]
Type=Application
Name=Terminal
Exec=xfce4-terminal
Icon=org.xfce.terminal
Categories=X-Xfce-Toplevel;
`;

const FURNISH = `set -e; cd; settings=.config/xfce4/xfconf/xfce-perchannel-xml menu=.local/share/applications
  mkdir -p $settings $menu
  [ -e $settings/xfce4-panel.xml ] || printf %s "$1" >$settings/xfce4-panel.xml
  [ -e $settings/xfce4-desktop.xml ] || printf %s "$2" >$settings/xfce4-desktop.xml
  for name in ${NOT_IN_MENU}; do printf '[Desktop Entry]\\nHidden=true\\n' >$menu/$name.desktop; done
  printf %s "$3" >$menu/xfce4-terminal-emulator.desktop
  printf "$(cat)" >"$TMPDIR/authority"`;

/** Xfce without its session manager, which would start key agents and whatever the machine's users start at login. */
const XFCE = `exec dbus-run-session -- sh -c '
  xfwm4 --sm-client-disable --compositor=off >&2 &
  until xdotool get_num_desktops >/dev/null 2>&1; do kill -0 $! || exit; sleep 0.05; done
  xfce4-panel --sm-client-disable --disable-wm-check >&2 & xfdesktop --sm-client-disable --disable-wm-check >&2 &
  for part in xfce4-panel xfdesktop; do until xdotool search --onlyvisible --class $part >/dev/null 2>&1; do sleep 0.05; done; done
  echo; wait'`;

/** Put before a script that talks to the desktop. */
export const ON_DISPLAY = 'export XAUTHORITY="$TMPDIR/authority" XDG_RUNTIME_DIR="$TMPDIR";';

async function started(name: string, channel: Channel): Promise<void> {
  const isUp = await Promise.race([once(channel, 'data').then(() => true), channel.ended.then(() => false)]);
  if (!isUp) throw cannotStart(`${name} did not start. ${channel.complaint.trim()}`.trim());
}

/** Starts Xvnc and Xfce, and gives Xvnc once the desktop is drawn. */
export async function startDesktop(shell: Shell, geometry: string): Promise<Channel> {
  await shell.run(FURNISH, [PANEL, BACKDROP, TERMINAL], authority());
  const xvnc = shell.start(`${ON_DISPLAY} ${XVNC}`, geometry);
  await started('Xvnc', xvnc);
  await started('Xfce', shell.start(`${ON_DISPLAY} ${XFCE}`));
  return xvnc;
}
