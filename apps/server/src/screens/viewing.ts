import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { createWebSocketStream, WebSocketServer, type WebSocket } from 'ws';
import { problemOf, type OfScreen, type OfViewer } from '#lib/api';
import type { Refusal } from '#lib/rules';
import type { Credentials, Muster } from '#lib/service';

const POLL_SECONDS = 15;

const handshakes = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: 512 * 1024,
  handleProtocols: (offered) => offered.has('binary') && 'binary',
});

function refuse(socket: Duplex, refusal: Refusal): void {
  const problem = problemOf(refusal);
  const head = `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}\r\nconnection: close`;
  socket.end(`${head}\r\ncontent-type: application/problem+json\r\n\r\n${JSON.stringify(problem)}`, () =>
    socket.destroy(),
  );
}

async function toViewer(muster: Muster, viewer: OfViewer, credentials: Credentials, socket: WebSocket): Promise<void> {
  for (let offset = 0; !credentials.signal?.aborted && muster.parts.cluster.isReady;) {
    const { data } = await muster.call('screen_viewer.read', { ...viewer, offset, wait: POLL_SECONDS }, credentials);
    const bytes = Buffer.from(data, 'base64');
    offset += bytes.length;
    // A ping keeps proxies from closing the connection to a screen on which nothing moves.
    await new Promise((sent) => (bytes.length > 0 ? socket.send(bytes, sent) : socket.ping('', undefined, sent)));
  }
}

async function toScreen(muster: Muster, viewer: OfViewer, credentials: Credentials, socket: WebSocket): Promise<void> {
  let offset = 0;
  for await (const bytes of createWebSocketStream(socket) as AsyncIterable<Buffer>) {
    await muster.call('screen_viewer.write', { ...viewer, offset, data: bytes.toString('base64') }, credentials);
    offset += bytes.length;
  }
}

/**
 * Carries a WebSocket's bytes by the viewer's operations. So it works from any node, every byte passes the token's
 * check, and the node that runs the screen decides which input counts.
 */
export async function view(
  muster: Muster,
  screen: OfScreen,
  token: string | undefined,
  [request, socket, rest]: [IncomingMessage, Duplex, Buffer],
): Promise<void> {
  const opened = await muster
    .call('screen_viewer.open', screen, { token })
    .catch((error: Refusal) => refuse(socket, error));
  if (!opened) return;
  const viewer = { ...screen, ...opened };
  const gone = new AbortController();
  const credentials = { token, signal: gone.signal };
  const leave = (): void => {
    gone.abort();
    muster.call('screen_viewer.close', viewer, { token }).catch(() => undefined);
  };
  if (socket.destroyed) return leave();
  socket.once('close', leave);
  handshakes.handleUpgrade(request, socket, rest, (webSocket) => {
    const close = (): void => webSocket.close();
    for (const carry of [toViewer, toScreen]) carry(muster, viewer, credentials, webSocket).then(close, close);
  });
}
