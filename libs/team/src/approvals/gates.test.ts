import { after, ann, bob, crew, given, person, restart, send, tool } from '../testing/index.js';
import { DAY } from '../roster/limits.js';

const ops = crew({ agents: [{ name: 'ann', tools: ['ops'], approve: ['state'] }, 'bob'] });
const deploy = tool('deploy', { to: 'prod' }, { gated: true });
const atGate = () => given(ops, person.says('go'), ann.calls(deploy, send('deployed')));

it('shows the exact call, survives a restart, and runs it once', () => {
  const team = atGate();
  expect(team.all.of('approval.requested')).toMatchObject([
    { tool: 'deploy', arguments: { to: 'prod' }, thread: 'main' },
  ]);
  expect(team.when(restart, person.decides('allow')).of('call.started')).toMatchObject([{ tool: 'deploy' }]);
  expect(() => team.when(person.decides('allow'))).toThrow('No open approval');
  expect(team.when(ann.gets('done')).posts).toEqual(['deployed']);
});

it.each([
  [person.decides('deny', { reason: 'Not on Friday.' }), 'Not on Friday.'],
  [after(7 * DAY), 'Nobody decided in time.'],
])('posts nothing after a denial (%#)', (denial, reason) => {
  const step = atGate().when(denial);
  expect(step.results).toEqual([`denied: Not allowed. ${reason}`, expect.stringMatching(/^skipped/)]);
  expect(step.posts).toEqual([]);
});

it('runs a team tool as it was edited, if the edit fits the tool', () => {
  const team = given(ops, person.says('go'), ann.calls(tool('team_state_write', { key: 'k', value: 1 })));
  expect(() => team.when(person.decides('allow', { arguments: { key: 'k' } }))).toThrow("required property 'value'");
  const step = team.when(person.decides('allow', { arguments: { key: 'k', value: 2 } }));
  expect(step.of('state.written')).toMatchObject([{ value: 2 }]);
});

it('tells whoever mentions the waiting agent', () => {
  const step = atGate().when(person.says('@bob'), bob.calls(send('@ann')));
  expect(step.results[0]).toContain("waiting for a person's approval");
});

it('keeps an allowed call until a pause ends', () => {
  const team = atGate();
  expect(team.when(person.pauses('ann'), person.decides('allow')).of('call.started')).toEqual([]);
  expect(team.when(person.resumes('ann')).of('call.started')).toMatchObject([{ tool: 'deploy' }]);
});
