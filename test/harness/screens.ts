import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { atEnd } from './cleanup.js';
import { serve } from './server.js';
import { eventually } from './waiting.js';
import { obedient, site } from './workbench.js';

export const DESKTOP = ['bwrap', 'socat', 'chromium', 'Xvnc', 'xfwm4', 'xdotool'];
export const SCREEN = { team: 'shop', agent: 'buyer' };

export function buyer(screen = {}) {
  return { name: 'buyer', tools: ['computer'], screen: { geometry: '1024x640', min_free_memory_mb: 0, ...screen } };
}

/** A server with the team `shop`. `use` has an agent call a tool, and gives what the model was told. */
export async function shop({ screen, file, others = [], ...settings } = {}) {
  const muster = await serve({ behave: obedient, ...settings });
  const { warnings } = await muster.team('shop', [buyer(screen), ...others], file);
  let threads = 0;
  async function use(tool, args, to = 'buyer') {
    const thread = `t${threads++}`;
    await muster.call('message.post', { team: 'shop', text: JSON.stringify([tool, args]), to, thread });
    const answered = (request) => request.thread === thread && request.step === 1;
    const { messages } = await eventually(() => muster.requests.find(answered), 110_000);
    const { type, value } = messages.findLast(({ role }) => role === 'tool').content[0].output;
    return type.startsWith('error') ? `ERROR ${value}` : value;
  }
  return { ...muster, warnings, use, status: () => muster.call('screen.get', SCREEN) };
}

const PAGES = {
  '/login': `<title>Log in</title><form method=post action=/account>
    <input type=password name=password aria-label=Password autofocus style="position:fixed;inset:0;width:100%;font-size:60px">`,
  '/pad': `<title>Pad</title><textarea autofocus style="position:fixed;inset:0;width:100%;font-size:30px"
    onwheel="value = event.deltaY < 0 ? 'up' : 'down'; oninput()"
    oninput="fetch('/typed', { method: 'POST', body: JSON.stringify([++self.edits, value]) })"></textarea><script>edits = 0</script>`,
  '/form': `<title>Form 904417</title><input type=password aria-label="PIN: yours" placeholder=Digits value="left: &quot;be'hind\\"><input aria-label=Name>
    <table><tr><td>Code<td><input autocomplete=one-time-code value=904417></table><input name=user_password aria-label=Shown value=unmasked>
    <select aria-label=Size><option>S<option>L</select><a href=/account target=_blank>Account</a><a href=/file>File</a>
    <button onclick="textContent = confirm('Sure?') ? 'Ordered' : 'Kept'">Order</button>`,
};

/** A site with a login that lasts for the browser's session, and a pad that tells what is typed in it. */
export async function store(password) {
  let typed = [0, ''];
  const served = await site(async (request, response) => {
    const body = await text(request);
    if (request.url === '/typed' && JSON.parse(body)[0] > typed[0]) typed = JSON.parse(body);
    if (request.url === '/file')
      return response.setHeader('content-disposition', 'attachment; filename=bill.txt').end('12');
    const logsIn = request.url === '/enter' || new URLSearchParams(body).get('password') === password;
    if (logsIn) response.setHeader('set-cookie', 'user=pat');
    const greeting =
      logsIn || request.headers.cookie === 'user=pat' ? '<h1>Welcome, Pat</h1>' : '<h1>Who are you?</h1>';
    response.setHeader('content-type', 'text/html; charset=utf-8').end(PAGES[request.url] ?? greeting);
  });
  return { ...served, typed: () => typed[1] };
}

export const socketTo = (url, token) =>
  new WebSocket(`${url.replace('http', 'ws')}/v1/teams/shop/agents/buyer/screen/vnc`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });

/** A VNC client that sends keys whether or not it holds the screen. */
export async function viewer({ url, token }) {
  const socket = socketTo(url, token);
  atEnd(() => socket.terminate());
  let received = Buffer.alloc(0);
  socket.on('message', (bytes) => (received = Buffer.concat([received, bytes])));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  const exchange = async (bytes, answer) => {
    received = Buffer.alloc(0);
    socket.send(Buffer.from(bytes));
    return eventually(() => received.length >= answer && received);
  };
  await eventually(() => received.length === 12);
  await exchange('RFB 003.008\n', 2);
  await exchange([1], 4);
  const init = await exchange([1], 24 + 'Muster'.length);
  const size = [init.readUInt16BE(0), init.readUInt16BE(2)];
  return {
    socket,
    closed,
    size,
    picture: () => exchange([3, 0, 0, 0, 0, 0, ...init.subarray(0, 4)], 4 * size[0] * size[1]),
    /** Resolves once Xvnc has answered a request that was sent after the keys. */
    press(letters) {
      const keys = [...Buffer.from(letters)].flatMap((key) => [1, 0].flatMap((down) => [4, down, 0, 0, 0, 0, 0, key]));
      return exchange([...keys, 3, 0, 0, 0, 0, 0, 0, 1, 0, 1], 4);
    },
  };
}

const read = (pid, name) => {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
};

export const isAlive = ({ pid }) => /^State:\s+[^Z\s]/m.test(read(pid, 'status'));

/** The processes whose home or profile is in this folder, which a test has made. */
export function processesIn(folder) {
  return readdirSync('/proc')
    .filter(
      (pid) => read(pid, 'environ').includes(`HOME=${folder}/`) || read(pid, 'cmdline').includes(`-dir=${folder}/`),
    )
    .map((pid) => ({ pid: Number(pid), name: read(pid, 'comm').trim(), command: read(pid, 'cmdline') }));
}
