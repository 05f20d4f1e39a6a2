const BROWSER = { chromium: 'chromium' };

/** Each program, with the Debian package that has it. */
const DESKTOP = {
  Xvnc: 'tigervnc-standalone-server',
  xfwm4: 'xfwm4',
  'xfce4-panel': 'xfce4-panel',
  xfdesktop: 'xfdesktop4',
  'xfce4-terminal': 'xfce4-terminal',
  'dbus-run-session': 'dbus',
  setxkbmap: 'x11-xkb-utils',
  xdotool: 'xdotool',
  xclip: 'xclip',
  ...BROWSER,
};

const FONTS = ['fonts-dejavu-core', 'fonts-noto-cjk', 'fonts-noto-color-emoji'];

export const NEEDS_LINUX = 'Screens and the browser need a server that runs on Linux.';

export const INSTALL = `apt-get update && apt-get install -y --no-install-recommends ${[...Object.values(DESKTOP), ...FONTS].join(' ')}`;

/** A script that prints the programs which are not there, on one line. */
export function listMissing(headless = false, isSandbox = false): string {
  const programs = [...Object.keys(headless ? BROWSER : DESKTOP), ...(isSandbox ? ['node'] : [])].join(' ');
  return `for name in ${programs}; do command -v $name >/dev/null || printf '%s ' $name; done; echo`;
}
