import { after, agent, ann, bob, crew, HOUR, person, request, tool } from '../testing/cast.js';
import { given } from '../testing/story.js';

const shop = (agents = [{ name: 'ann', tools: ['computer'] }, 'bob']) =>
  crew({ agents, entry: 'bob', limits: { approval_timeout: HOUR } });
const takes = (by = 'pat', name = 'ann') => request('take_over.requested', { agent: name, by, token: `of ${by}` });
const handsBack = (note) => request('hand_back.requested', { agent: 'ann', by: 'pat', note });
const asks = ann.calls(tool('screen_ask_help', { request: 'Log in.' }));
const browses = ann.calls(tool('browser', { action: 'read' }, { toolset: 'computer' }));
const calling = () => given(shop(), person.says('@ann buy it'), asks, ann.says('I need you.'));
const marks = ({ team }) => [...team.needsYou.values()].map(({ text }) => text);

it('keeps the chain open from the call for help to the hand-back, which wakes the bot with the note', () => {
  const story = calling();
  expect(story.when(takes()).woken).toEqual([]);
  expect(story.all.ending).toBeUndefined();
  expect(marks(story)).toEqual(['ann needs you at its screen: Log in.']);
  const back = story.when(handsBack('Use "Visa".'), ann.says('Bought.'));
  expect(back.of('wake.queued')[0].instruction).toContain('{"by":"pat","note":"Use \\"Visa\\"."}');
  expect(back.ending).toMatchObject({ status: 'settled', result: 'Bought.' });
  expect(marks(story)).toEqual([]);
});

it('lets a colleague wait for the real answer', () => {
  const story = given(shop(), person.says('go'), bob.says('@ann buy it'));
  expect(story.when(asks, ann.says('I need a person.')).woken).toEqual([]);
  expect(story.when(takes(), handsBack(), ann.says('Bought.')).woken).toEqual(['ann', 'bob']);
});

it('wakes a bot that found its screen taken once, where it was working', () => {
  const refused = [browses, ann.gets('human_has_control', 'error')];
  const story = given(shop(), takes(), person.says('@ann buy it'), ...refused, ...refused, ann.isSilent);
  expect(marks(story)).toEqual([]);
  const back = story.when(handsBack(), ann.says('Bought.'));
  expect(back.of('wake.queued')).toHaveLength(1);
  expect(back.ending).toMatchObject({ result: 'Bought.' });
});

it('wakes a bot that was not waiting in its Bot Chat, and only once', () => {
  const story = given(shop(), takes());
  expect(story.when(handsBack(), agent('ann', '@bot/ann').isSilent).woken).toEqual(['ann']);
  expect(story.when(handsBack()).woken).toEqual([]);
});

it('gives up waiting at the deadline, but leaves the screen with its holder', () => {
  const story = calling();
  const late = story.when(takes(), after(HOUR), ann.says('Nobody came.'));
  expect(late.of('screen_wait.ended')).toMatchObject([{ outcome: 'timed_out' }]);
  expect(late.ending).toMatchObject({ result: 'Nobody came.' });
  expect([story.team.screens.held.size, marks(story)]).toEqual([1, []]);
});

it.each([
  ['the team is stopped', person.stops()],
  ['the bot is stopped', person.stops('ann')],
  ['the bot is removed', shop(['bob'])],
])('leaves nothing open when %s', (_, ending) => {
  const story = calling();
  story.when(takes(), ending);
  const { chains, deadlines, screens, members } = story.team;
  expect([chains.size, deadlines.length, screens.waits.size, marks(story)]).toEqual([0, 0, 0, []]);
  expect(screens.held.size).toBe(members.has('ann') ? 1 : 0);
});

it('passes the screen from one person to another, and has none for a bot without the toolset', () => {
  const story = given(shop());
  expect(story.when(takes(), takes(), takes('sam')).of('screen.taken')).toMatchObject([{ by: 'pat' }, { by: 'sam' }]);
  expect(() => story.when(takes('pat', 'bob'))).toThrow('bob has no screen');
});

it('does not move a bot from under the person who holds its screen', () => {
  const move = request('agent_move.requested', { agent: 'ann', to: 'annex', identity: 'i', turns: 0, chats: [] });
  const story = given(shop(), takes());
  expect(() => story.when(move)).toThrow('Hand it back first.');
});
