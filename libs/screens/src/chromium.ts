import { createRequire } from 'node:module';
import type { Browser, ConnectOverCDPTransport } from 'playwright-core';
import { ON_DISPLAY } from './desktop.js';
import { cannotStart, type Site } from './readiness.js';
import type { Channel, Shell } from './shell.js';

const START_TIME = 60_000;
const LONGEST_MESSAGE = 64 * 1024 * 1024;

/** Chromium refuses to connect to this port, so a service that has no switch is pointed at it. */
const NOWHERE = 'http://127.0.0.1:1';

const QUIET = [
  ...['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
  ...[
    '--disable-domain-reliability',
    '--disable-breakpad',
    '--disable-default-apps',
    '--disable-extensions',
    '--no-pings',
  ],
  ...['--disable-component-extensions-with-background-pages', '--disable-client-side-phishing-detection'],
  ...['gaia-url', 'gcm-checkin-url', 'gcm-registration-url', 'gcm-mcs-endpoint'].map((name) => `--${name}=${NOWHERE}`),
  `--component-updater=url-source=${NOWHERE}`,
  `--disable-features=${[
    ...['AutofillServerCommunication', 'NetworkTimeServiceQuerying', 'OptimizationHints', 'MediaRouter', 'Translate'],
    ...['PreconnectToSearch', 'AimEnabled', 'AimServerEligibilityEnabled', 'AimServerRequestOnStartupEnabled'],
  ].join()}`,
];

const PLAIN = [
  ...['--remote-debugging-pipe', '--no-first-run', '--no-default-browser-check', '--password-store=basic'],
  ...['--disable-gpu', '--disable-dev-shm-usage', '--hide-crash-restore-bubble', '--test-type'],
  ...['--disable-backgrounding-occluded-windows', '--disable-renderer-backgrounding', '--disable-back-forward-cache'],
  // This keeps the cookies that last for a session. The tabs are deleted before each start.
  '--restore-last-session',
];

function preferences({ workspace }: Site): string {
  return JSON.stringify({
    credentials_enable_service: false,
    autofill: { profile_enabled: false, credit_card_enabled: false },
    search: { suggest_enabled: false },
    safebrowsing: { enabled: false },
    signin: { allowed: false, allowed_on_next_startup: false },
    net: { network_prediction_options: 2 },
    browser: { enable_spellchecking: false },
    spellcheck: { dictionaries: [], dictionary: '' },
    download: workspace && { default_directory: `${workspace}/downloads` },
  });
}

/** The locks are those of a Chromium that was killed, or that ran on another node. */
const LAUNCH = `profile="$HOME/browser"; mkdir -p "$profile/Default"
  rm -rf "$profile"/Singleton* "$profile"/Default/Sessions*
  [ -e "$profile/Default/Preferences" ] || printf %s "$1" >"$profile/Default/Preferences"; shift
  [ -z "$http_proxy" ] || set -- --proxy-server="$http_proxy" --proxy-bypass-list="<-loopback>,$no_proxy" "$@"
  exec chromium --user-data-dir="$profile" "$@" 3<&0 4>&1 </dev/null >&2`;

/** The DevTools protocol on a pipe is JSON, with a NUL after each message. */
function transportOver(pipe: Channel): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void pipe.write(`${JSON.stringify(message)}\0`),
    close: () => void pipe.destroy(),
  };
  let rest = '';
  pipe.setEncoding('utf8').on('data', (text: string) => {
    const messages = text.split('\0');
    messages[0] = rest + messages[0];
    rest = messages.pop() ?? '';
    if (rest.length > LONGEST_MESSAGE) pipe.destroy();
    // Playwright expects the promises of one message to have settled before the next.
    for (const message of messages)
      setImmediate(() => {
        try {
          transport.onmessage?.(JSON.parse(message) as object);
        } catch {
          pipe.destroy();
        }
      });
  });
  void pipe.ended.then(() => setImmediate(() => transport.onclose?.()));
  return transport;
}

export interface Chromium {
  browser: Browser;
  /** Resolves when its process has gone, and its profile is written. */
  ended: Promise<unknown>;
}

export async function launchChromium(shell: Shell, site: Site, headless: boolean): Promise<Chromium> {
  // Its own sandbox cannot start for root, nor within another.
  const isUnsandboxed = site.sandbox.confines || process.getuid?.() === 0;
  const flags = [
    ...[...QUIET, ...PLAIN, ...(isUnsandboxed ? ['--no-sandbox'] : [])],
    ...(headless ? ['--headless', `--window-size=${site.geometry.replace('x', ',')}`] : ['--start-maximized']),
  ];
  const pipe = shell.start(`${ON_DISPLAY} ${LAUNCH}`, preferences(site), ...flags, 'about:blank');
  const { chromium } = createRequire(import.meta.url)('playwright-core') as typeof import('playwright-core');
  try {
    const browser = await chromium.connectOverCDP(transportOver(pipe), { noDefaults: true, timeout: START_TIME });
    return { browser, ended: pipe.ended };
  } catch (error) {
    pipe.destroy();
    throw cannotStart(`Chromium did not start: ${pipe.complaint.trim() || (error as Error).message}`);
  }
}
