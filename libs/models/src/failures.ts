import { excerpt } from '#lib/json';
import { AddressRefused } from '#lib/network';
import type { Endpoint } from './endpoints.js';
import { ModelError } from './model.js';

/** What the SDKs, undici and the providers' own error events have between them. */
interface Fault {
  message?: unknown;
  code?: unknown;
  type?: unknown;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  cause?: Fault;
}

/** A rate limit passes and these do not, though OpenAI and Google give 429 for both. */
const NO_QUOTA =
  /insufficient_quota|billing_hard_limit|credit balance is too low|API usage limits|"quotaId":[^,]*PerDay/;
const BAD_KEY = /API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error/;
const TOO_LONG = new RegExp(
  [
    'context_length_exceeded',
    '(prompt|input) is too long',
    'maximum (context|prompt|model) length',
    'exceed.{0,40}context[ _](window|size|length|limit)',
    'greater than the context length',
    'input token count.{0,40}exceeds',
    'reduce the length of the messages',
  ].join('|'),
  'i',
);
const STALLS = ['UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT'];
/** Shorter keys are placeholders such as "ollama", and taking them out would garble the message. */
const SHORTEST_SECRET = 8;

/** A login's token may be refused before it is due, and is then worth a refresh. */
export class KeyRefused extends ModelError {}

function faultOf(error: unknown): Fault {
  return typeof error === 'object' && error !== null ? error : { message: String(error) };
}

function wordsOf({ message, code, type, responseBody }: Fault): string {
  const texts = [message, code, type, responseBody].filter((text) => typeof text === 'string');
  return texts.map((text) => text.slice(0, 10_000)).join('\n');
}

/** Whether the provider refused the reasoning or the signatures in the transcript, as after a change of key or model. */
export function refusedReasoning(error: unknown): boolean {
  const fault = faultOf(error);
  const isRefusal = fault.statusCode === 400 || fault.statusCode === 422;
  const words = wordsOf(fault);
  return isRefusal && /signature|encrypted.content|reasoning_content|'reasoning'/i.test(words);
}

function retryAfter({ responseHeaders: headers = {}, responseBody = '' }: Fault): number | undefined {
  const { 'retry-after': after = '', 'retry-after-ms': milliseconds = '' } = headers;
  const seconds = after || /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1];
  const wait = [Number(milliseconds), Number(seconds) * 1000, Date.parse(after) - Date.now()].find((ms) => ms > 0);
  return wait && Math.ceil(Math.min(wait, Number.MAX_SAFE_INTEGER));
}

/**
 * Says what a failed call means for the rules. `begun` is whether an answer had started to arrive. The result has no
 * cause and no key in it, because it is logged.
 */
export function failureOf(error: unknown, endpoint: Endpoint, who: string, begun: boolean): ModelError {
  const { key, keySource, url } = endpoint;
  const quote = (text: unknown): string =>
    excerpt(key.length < SHORTEST_SECRET ? String(text) : String(text).replaceAll(key, '[key]'), 500);
  if (error instanceof ModelError) return new ModelError(error.kind, `${who} ${quote(error.message)}`, error.facts);

  const fault = faultOf(error);
  let root = fault;
  while (root.cause) root = root.cause;
  if (root instanceof AddressRefused) return new ModelError('fatal', `${who} was not called: ${root.message}`);
  if (STALLS.includes(root.code as string))
    return new ModelError('retryable', `${who} stalled: nothing came for too long.`, { spent: true });

  const status = fault.statusCode && fault.statusCode >= 300 ? fault.statusCode : undefined;
  const words = wordsOf(fault);
  const said = quote((status ? fault.message || fault.responseBody : root.message || root.code) || 'no reason given');
  const fail = (kind: ModelError['kind'], what: string): ModelError =>
    new ModelError(kind, `${who} ${what}`, { spent: begun, retryAfter: retryAfter(fault) });

  // The provider's own words are left out here, since they tend to quote a part of the key.
  if (status === 401 || BAD_KEY.test(words))
    return new KeyRefused('fatal', `${who} did not accept the key. Check ${keySource}.`, { spent: begun });
  if (status === 402 || NO_QUOTA.test(words)) return fail('fatal', `has no quota or credit left: ${said}`);
  if (status === 413 || (status !== 429 && TOO_LONG.test(words)))
    return fail('context_full', `found the request too long: ${said}`);
  if (!status) return fail('retryable', begun ? `broke off: ${said}` : `gave no answer at ${url}: ${said}`);
  if ([408, 409, 429].includes(status) || status >= 500) return fail('retryable', `answered ${status}: ${said}`);
  if (status < 400) return fail('fatal', `answered with a redirect, which is not followed. Correct the URL ${url}.`);
  const hint = status === 404 ? ` Check the model's name and the URL ${url}.` : '';
  return fail('fatal', `refused the request (${status}): ${said}${hint}`);
}
