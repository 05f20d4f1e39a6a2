import { excerpt } from '#lib/json';
import { reasonOf, type Send } from '#lib/network';
import type { News } from './news.js';
import type { Destination } from './registry.js';

export const ANSWER_TIME = 15_000;
/** Slack shows no more than this as one message. */
const LONGEST_TEXT = 3900;

export interface Miss {
  error: string;
  /** The receiver wants no further attempt. */
  final?: boolean;
  /** In milliseconds. */
  retryAfter?: number;
}

/** Unescaped, a model's `<!channel>` would ring everybody, and `<url|words>` would hide where a link leads. */
function slackText(text: string): string {
  return excerpt(text, LONGEST_TEXT).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

async function signed(secret: string, id: string, body: string): Promise<Record<string, string>> {
  const { Webhook } = await import('standardwebhooks');
  const now = new Date();
  return {
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
}

/** Makes one attempt. What it says of a failure has nothing of the answer's body, which may repeat the URL. */
export async function post(
  send: Send,
  { url, secret }: Destination,
  id: string,
  { text, ...news }: News,
  stop: AbortSignal,
): Promise<Miss | undefined> {
  const body = JSON.stringify(secret ? news : { text: slackText(text) });
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    ...(secret && (await signed(secret, id, body))),
  };
  const timeUp = AbortSignal.timeout(ANSWER_TIME);
  try {
    const signal = AbortSignal.any([stop, timeUp]);
    const response = await send(url, { method: 'POST', headers, body, signal });
    await response.body?.cancel().catch(() => undefined);
    const { ok, status } = response;
    if (ok) return undefined;
    const error = `It answered ${status}${status < 400 ? ', and a redirect is not followed' : ''}.`;
    return { error, final: status === 410, retryAfter: Number(response.headers.get('retry-after')) * 1000 || 0 };
  } catch (error) {
    if (timeUp.aborted) return { error: `It did not answer in ${ANSWER_TIME / 1000} s.` };

    return { error: `It could not be reached: ${excerpt(reasonOf(error), 300).replace(/\p{C}/gu, '')}` };
  }
}
