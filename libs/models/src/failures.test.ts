import { endpointOf } from './endpoints.js';
import { failureOf } from './failures.js';

const endpoint = endpointOf('openai', { kind: 'openai', key: 'sk-0123456789' }, 'OPENAI_API_KEY');
const failure = (statusCode, responseBody, responseHeaders) =>
  failureOf({ statusCode, responseBody, responseHeaders }, endpoint, 'openai/gpt', false);

it.each([
  ...[408, 409, 429, 500, 503, 529].map((status) => ['retryable', status, 'Not now']),
  ...[400, 401, 402, 403, 404, 422].map((status) => ['fatal', status, 'No']),
  ['fatal', 429, '{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}'],
  ['retryable', 429, 'You exceeded your current quota {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}'],
  ['retryable', 429, 'This would exceed your rate limit. Reduce the length of the messages, or try again later.'],
  ['context_full', 413, 'request_too_large'],
  ['context_full', 400, '{"code":"context_length_exceeded"}'],
  ['context_full', 400, 'input length and `max_tokens` exceed context limit: 190000 + 16000 > 200000'],
  ['context_full', 400, 'The input token count (1200000) exceeds the maximum number of tokens allowed'],
  ['context_full', 400, "This model's maximum context length is 8192 tokens."],
  ['context_full', 500, 'the request exceeds the available context size'],
])('is %s for %d %s', (kind, status, body) => {
  expect(failure(status, body).kind).toBe(kind);
});

it('reads how long to wait in each way that it is said', () => {
  const wait = (headers, body = '') => failure(429, body, headers).facts.retryAfter;
  expect(wait({ 'retry-after': '2', 'retry-after-ms': '1500' })).toBe(1500);
  expect(wait({}, '{"retryDelay": "7.5s"}')).toBe(7500);
  expect(wait({ 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() })).toBeGreaterThan(3_000_000);
  for (const nonsense of ['soon', '-5', '0']) expect(wait({ 'retry-after': nonsense })).toBeUndefined();
});

it('takes the key out before it cuts a long message', () => {
  expect(failure(400, `${'x'.repeat(492)}sk-0123456789`).message).not.toContain('sk-0');
});
