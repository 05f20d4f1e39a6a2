import { spentToday } from '../budgets/index.js';
import { after, ann, bob, crew, given, HOUR, MINUTE, person, request, send, tool } from '../testing/index.js';
import { teamRules } from '../decide.js';

const start = person.says('go');

it.each([
  [{ agents: ['ann', 'ANN'] }, 'earlier agent'],
  [{ agents: ['é', 'e\u0301'] }, 'earlier agent'],
  [{ agents: ['Everyone'] }, 'is reserved'],
  [{ agents: ['a@b'] }, 'must not contain'],
  [{ edges: ['ann>dee'] }, '"dee" is not a member'],
  [{ entry: 'dee' }, '"dee" is not a member'],
  [{ agents: Array.from({ length: 201 }, (_, n) => `a${n}`) }, 'at most 200'],
])('refuses bad team file %#', (file, words) => {
  expect(() => given(crew(file))).toThrow(words);
});

it('changes only what differs, and connects a newcomer to everyone', () => {
  const team = given(crew({ agents: ['ann', 'bob'] }), start);
  expect(team.when(crew()).events.map(({ type }) => type)).toEqual(['team.applied', 'member.added']);
  expect(team.when(ann.says('@cy')).woken).toEqual(['cy']);
});

it('lets the call in flight finish on a pause, and keeps what is queued', () => {
  const team = given(crew(), start, person.pauses());
  const step = team.when(ann.calls(send('@bob')), after(HOUR));
  expect(step.results[0]).toContain('bob was woken');
  expect(step.of('call.started')).toEqual([]);
  expect(team.when(person.resumes()).of('call.started')).toHaveLength(2);
});

it('aborts calls and lists what it cancels on a stop, and then takes new work', () => {
  const team = given(crew(), start, ann.calls(send('@bob'), send('@bob again')));
  expect(team.when(person.stops()).ending).toMatchObject({
    status: 'stopped',
    cancelled: expect.arrayContaining(['the turn of ann', 'the turn of bob', 'a wake of bob']),
  });
  expect(teamRules.deadline(team.team)).toBeUndefined();
  expect(team.when(start).woken).toEqual(['ann']);
});

it('stops one chain and leaves the next', () => {
  const team = given(crew(), start, start);
  const [chain] = team.team.chains.keys();
  const step = team.when(request('chain_stop.requested', { chain }));
  expect([step.ending.status, step.woken]).toEqual(['stopped', ['ann']]);
});

it.each([
  [person.stops('bob'), 'A person stopped bob.'],
  [crew({ agents: ['ann'] }), 'bob was removed from the team.'],
])('tells the asker why no answer comes (%#)', (happening, text) => {
  const team = given(crew(), start, ann.says('@bob find X'));
  expect(team.when(happening).of('wake.queued')).toMatchObject([{ agent: 'ann', reason: 'failed', text }]);
});

it('still delivers a deferred mention whose sender has left', () => {
  const team = given(crew(), start, ann.calls(send('@bob'), send('@bob again')), bob.isSilent);
  const steps = team.when(crew({ agents: ['bob'] }), after(MINUTE), bob.says('@ann done'));
  expect([steps.woken, steps.ending.status]).toEqual([['bob'], 'stopped']);
});

it('leaves nothing of a deleted team to its namesake but what it spent today', () => {
  const story = given(crew(), start, ann.calls(tool('team_state_write', { key: 'k', value: 1 })));
  expect(story.when(request('team_delete.requested', {})).ending.status).toBe('stopped');
  expect(() => story.when(start)).toThrow('does not exist');
  story.when(crew());
  expect([story.team.state.entries.size, spentToday(story.team, story.now)]).toEqual([0, 64_110]);
});

it('gives the default team no chat, no state and no end', () => {
  const team = given(crew({ name: 'default' }));
  expect(() => team.when(start)).toThrow('no team chat. Create a team');
  expect(() => team.when(request('state_write.requested', { key: 'k', value: 1 }))).toThrow('no team state');
  expect(() => team.when(request('team_delete.requested', {}))).toThrow('cannot be deleted');
});
