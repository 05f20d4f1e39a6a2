import { after, ann, bob, crew, cy, given, HOUR, person, request, restart, tool } from '../testing/index.js';
import { spentToday } from './ledger.js';
import { limitsOn } from './limits.js';
import { DAY } from '../roster/limits.js';

const using = (input, cached = 0) => ({ usage: { input, cached, output: 0 } });
const small = crew({ daily_tokens: 100_000 });
const everyone = person.says('@all');
const broke = () => given(small, person.says('go'), ann.says('@bob', using(60_000)), bob.needs(50_000));

it('never reserves more than is left, and passes on what a call did not use', () => {
  const team = given(small, everyone, cy.needs(50_000));
  expect(team.all.of('call.started').map(({ reserved }) => reserved)).toEqual([64_000, 36_000, 0]);
  expect(team.team.needsYou.size).toBe(0);
  expect(team.when(ann.says('done', using(1000))).of('call.started')).toMatchObject([{ reserved: 50_000 }]);
});

it('does not hold a small call behind one that is too big', () => {
  const team = given(small, everyone, cy.needs(500_000), bob.needs(40_000));
  expect(team.when(ann.isSilent).of('call.started')).toMatchObject([{ reserved: 40_000 }]);
});

it('sets the mark for a turn that is too big, wherever it stands in line, and only while it waits', () => {
  const team = given(small, everyone, bob.needs(40_000), cy.needs(500_000));
  expect(team.team.needsYou.get('').text).toMatch(/^cy needs up to 500000.* in the team file\.$/);
  team.when(person.stops('cy'));
  expect(team.team.needsYou.size).toBe(0);
});

it.each([
  ['a raise', crew({ daily_tokens: 200_000 })],
  [
    'a change to the scripted model',
    crew({ daily_tokens: 100_000, agents: ['ann', { name: 'bob', model: 'scripted' }] }),
  ],
  ['midnight', after(12 * HOUR)],
])('goes on, and clears the mark, after %s', (_, relief) => {
  const team = broke();
  expect(team.team.needsYou.get('').reason).toBe('budget');
  expect(team.when(relief).of('call.started')).toHaveLength(1);
  expect(team.team.needsYou.size).toBe(0);
});

it('sets the mark when a lower budget or a lost call puts a waiting turn beyond it', () => {
  for (const mishap of [crew({ daily_tokens: 1000 }), restart]) {
    const team = given(small, everyone, cy.needs(50_000));
    expect(team.when(mishap).of('attention.requested')).toMatchObject([{ reason: 'budget' }]);
  }
});

it('fails a turn that seven days did not pay for', () => {
  const team = given(small, person.says('go'), ann.needs(500_000));
  expect(team.when(after(7 * DAY - 1)).ending).toBeUndefined();
  expect(team.when(after(1)).ending).toMatchObject({ status: 'failed', reason: expect.stringContaining('budget') });
});

it('counts neither cached input nor scripted answers', () => {
  const { team } = given(small, everyone, ann.says('a', using(7, 9000)), bob.says('b', { scripted: true }));
  expect(spentToday(team, team.time)).toBe(7);
});

it.each([
  ['it', crew({ agents: ['bob'] })],
  ['its team', request('team_delete.requested', {})],
])("renews a member's total, and not its day, when %s is removed and made again", (_, removal) => {
  const file = crew({ agents: [{ name: 'ann', budget: { daily_tokens: 1e6, total_tokens: 1e6 } }, 'bob'] });
  const story = given(file, person.says('go'), ann.says('done', using(700)), removal, file);
  const { team } = story;
  expect(limitsOn(team, [team.members.get('ann')]).map(({ spent }) => spent)).toEqual([700, 700, 0]);
  story.when(crew({ agents: ['bob'] }), after(31 * DAY), person.says('go'), bob.says('done'));
  expect([...story.team.budget.members.keys()]).toEqual(['bob']);
});

describe('in dollars', () => {
  const rate = { input: 1, output: 10, max_output: 1000 };
  const costing = (cost) => ({ ...using(1), cost });
  const marked = ({ team }) => team.needsYou.get('')?.text;

  it('reserves the longest answer at the price of output, and no more than is left', () => {
    const team = given(crew({ daily_usd: 0.05 }), person.says('go'), ann.needs(3000, { rate }));
    team.when(ann.says('@bob', costing(10_000)));
    expect(team.all.of('call.started').slice(1)).toMatchObject([
      { reserved: 3000, cost: 12_000 },
      { reserved: 31_000, cost: 40_000 },
    ]);
  });

  it("holds a member to its own budget, and not its colleagues, until the month's end", () => {
    const agents = [{ name: 'ann', budget: { monthly_usd: 0.02 } }, 'bob'];
    const team = given(crew({ agents, limits: { budget_timeout: 40 * DAY } }), person.says('go'));
    team.when(ann.needs(3000, { rate }), ann.says('done', costing(9000)), everyone, ann.needs(3000, { rate }));
    expect(marked(team)).toBe(
      "ann needs up to $0.012, and $0.009 of this month's $0.02 are spent. Raise ann's budget.monthly_usd in the team file, or wait for the next month (UTC).",
    );
    expect(team.when(bob.says('done')).posts).toEqual(['done']);
    expect(team.when(after(27 * DAY)).of('call.started')).toEqual([]);
    expect(team.when(after(12 * HOUR)).of('call.started')).toMatchObject([{ cost: 12_000 }]);
  });

  it('holds a tool that it cannot pay for, and keeps its approval', () => {
    const file = (total_usd) => crew({ total_usd, agents: [{ name: 'ann', tools: ['ops'] }] });
    const team = given(file(0.001), person.says('go'), ann.calls(tool('deploy', {}, { price: 2000, gated: true })));
    expect(team.when(person.decides('allow'), after(2 * DAY)).of('call.started')).toEqual([]);
    expect(marked(team)).toContain('budget.total_usd');
    expect(team.when(file(1), ann.gets('done')).of('tool.charged')).toMatchObject([{ tool: 'deploy', cost: 2000 }]);
  });
});
