import { tell } from './lines.js';

const time = '2027-01-01T00:00:00.000Z';
const event = (seq, type, data) => ({ seq, type, time, chain: 1, data });
const told = (events, rest) => tell({ team: 'desk', messages: [], gates: [], events, ...rest });
const tool = (name) => ({ type: 'tool', name, arguments: {} });

it('tells each message and mention once, however history and the feed overlap', () => {
  const message = { id: 2, chain: 1, author: 'ann', text: '@bob', thread: 'main', time };
  const events = [
    event(2, 'message.posted', message),
    event(3, 'mention.recorded', { message: 2, to: 'bob', outcome: 'woken' }),
  ];
  expect(told([...events.toReversed(), ...events], { messages: [message] }).lines).toMatchObject([
    { seq: 2, mentions: [{ to: 'bob' }] },
  ]);
});

it('says what became of deferred mentions', () => {
  const deferred = (seq) => event(seq, 'mention.recorded', { message: 2, outcome: 'deferred' });
  const { lines } = told([
    event(2, 'message.posted', { author: 'ann' }),
    ...[3, 4, 5].map(deferred),
    event(6, 'cooldown.ended', { wakes: [3] }),
    event(7, 'wakes.cancelled', { wakes: [4] }),
  ]);
  expect(lines[0].mentions.map(({ then }) => then)).toEqual(['woken', 'cancelled', undefined]);
});

it('gives each tool call its own result when turns interleave, and closes those of a stopped turn', () => {
  const { lines, busy } = told([
    event(2, 'turn.started', { agent: 'ann' }),
    event(3, 'turn.started', { agent: 'bob' }),
    event(4, 'model.answered', {
      turn: 2,
      agent: 'ann',
      parts: [tool('team_chat_send'), tool('search'), tool('write')],
    }),
    event(5, 'model.answered', { turn: 3, agent: 'bob', parts: [tool('fetch')] }),
    event(6, 'tool.finished', { turn: 2, status: 'ok', result: 'sent' }),
    event(7, 'tool.returned', { turn: 3, result: 'no such page' }),
    event(8, 'tool.finished', { turn: 2, status: 'ok', result: 'found' }),
    event(9, 'tool.finished', { turn: 3, status: 'error' }),
    event(10, 'turn.ended', { turn: 2, agent: 'ann', outcome: 'stopped' }),
  ]);
  expect(lines.flatMap((line) => line.tool ?? [])).toMatchObject([
    { name: 'search', status: 'ok', result: 'found' },
    { name: 'write', status: 'skipped' },
    { name: 'fetch', status: 'error', result: 'no such page' },
  ]);
  expect(busy).toEqual(['bob']);
});

it('does not call a tool under way while it waits for approval', () => {
  const events = [
    event(3, 'model.answered', { turn: 2, agent: 'ann', parts: [tool('mail')] }),
    event(4, 'approval.requested', { turn: 2, until: 0 }),
    event(5, 'approval.decided', { approval: 4 }),
  ];
  expect([2, 3].map((count) => told(events.slice(0, count)).lines[0].tool.status)).toEqual(['gated', 'open']);
});
