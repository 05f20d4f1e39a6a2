import { limitsOn } from '../budgets/limits.js';
import { agent, ann, crew, given, person, request, tool } from '../testing/index.js';

const chat = agent('ann', '@bot/ann');
const names = ({ team }) => [...team.members.keys()];
const moves = (to = 'desk', turns = 0) =>
  request('agent_move.requested', { agent: 'ann', to, identity: 'crew/4', turns, chats: [] });
const writes = (text) => request('bot_message.received', { agent: 'ann', text });

/** Carries the letter as the courier would, and gives the receipt. */
function carry(from, to) {
  const { id, time, body } = from.team.mail.outbox[0];
  let refused;
  try {
    to.when(request('letter.received', { from: 'crew', id, time, body }));
  } catch (error) {
    refused = error.details?.received ? undefined : error.message;
  }
  return request('letter.delivered', { letter: id, refused });
}

const desk = (more = {}) => given(crew({ name: 'desk', agents: ['dee'], ...more }));

it('moves once, however often the letter is carried', () => {
  const from = given(crew({ edges: ['ann>bob', 'bob>cy'] }), writes('Remember'));
  from.when(chat.calls(tool('memory_write', { name: 'tea', text: 'green' })), chat.says('Done'), moves('desk', 1));
  const to = desk();
  carry(from, to);
  from.when(carry(from, to));

  expect([names(from), names(to)]).toEqual([
    ['bob', 'cy'],
    ['dee', 'ann'],
  ]);
  expect(to.all.of('memory.written')).toEqual([{ agent: 'ann', name: 'tea', text: 'green' }]);
  expect(to.team.members.get('ann').paused).toBe(false);
  expect(from.all.of('member.removed')).toEqual([{ name: 'ann', moved: true }]);
  expect(from.all.of('edges.changed').at(-1).edges).toEqual([{ from: 'bob', to: 'cy' }]);
  expect(from.team.settings.entry).toBe('bob');
});

it('takes what it has spent along, to count against its own budget and not against the team', () => {
  const agents = [{ name: 'ann', budget: { daily_tokens: 1e6, total_tokens: 1e6 } }];
  const from = given(
    crew({ agents }),
    writes('Hi'),
    chat.says('Done', { usage: { input: 700, cached: 0, output: 0 } }),
  );
  const to = desk();
  from.when(moves('desk', 1));
  carry(from, to);
  expect(limitsOn(to.team, [to.team.members.get('ann')]).map(({ spent }) => spent)).toEqual([0, 700, 700]);
});

it('does no work in the old team while the letter is out, and all of it after a refusal', () => {
  const from = given(crew(), moves());
  expect(from.when(person.says('@ann hello'), person.resumes('ann')).woken).toEqual([]);
  for (const change of [writes('Hi'), moves('other'), crew(), request('team_delete.requested', {})])
    expect(() => from.when(change)).toThrow('ann is moving to desk');

  const told = from.when(carry(from, desk({ agents: ['ANN'] })));
  expect(told.of('move.ended')[0].refused).toBe('desk already has a member named "ANN".');
  expect(told.woken).toEqual(['ann']);
});

it.each([
  ['is full', () => desk({ caps: { members: 1 } }), 'at most 1 members'],
  ['is gone', () => given(crew({ name: 'desk' }), request('team_delete.requested', {})), 'does not exist'],
])('stays as it was, paused too, if the other team %s', (_, other, why) => {
  const from = given(crew(), person.pauses('ann'));
  const before = { ...from.team.members.get('ann') };
  from.when(moves());
  expect(from.when(carry(from, other())).of('move.ended')[0].refused).toContain(why);
  expect(from.team.members.get('ann')).toEqual(before);
});

it('refuses an agent that is at work, awaits an answer, or has worked since its chat was read', () => {
  const from = given(crew(), person.says('@ann go'));
  expect(() => from.when(moves())).toThrow('ann is at work');
  from.when(ann.says('@bob over to you'));
  expect(() => from.when(moves('desk', 1))).toThrow('ann is at work');
  from.when(person.stops());
  expect(() => from.when(moves('desk', 0))).toThrow('ann is at work');
  expect(from.when(moves('desk', 1)).of('letter.sent')).toHaveLength(1);
});

it('is called off in a fork, which sends no letters', () => {
  const from = given(crew(), moves(), request('team.forked', { name: 'copy', from: 'crew', at: 1 }));
  expect(from.team.bots.leaving.size).toBe(0);
  expect(from.team.members.get('ann').paused).toBe(false);
});
