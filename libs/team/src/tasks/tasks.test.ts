import { agent, ann, bob, crew, cy, given, person, request, tool } from '../testing/index.js';
import { SETTLED_KEPT } from './events.js';

const add = (more = {}) => request('task_create.requested', { subject: 'work', ...more });
const change = (more) => request('task_update.requested', { id: 1, ...more });
const claim = tool('task_claim');
const update = (more) => tool('task_update', { id: 1, ...more });
const everyone = person.says('@all');

it('gives a task to one of twenty that claim it', () => {
  const agents = Array.from({ length: 20 }, (_, n) => `a${n}`);
  const team = given(crew({ agents }), add(), everyone);
  const steps = team.when(...agents.map((name) => agent(name).calls(tool('task_claim', { id: 1 }))));
  expect(steps.of('task.claimed')).toEqual([{ task: 1, agent: 'a0' }]);
  expect(steps.results.slice(1)).toEqual(Array(19).fill('error: Task 1 belongs to a0.'));
});

it("claims the lowest task that is unblocked and nobody else's", () => {
  const team = given(crew(), add({ owner: 'bob' }), add({ blocked_by: [1] }), add(), everyone);
  team.when(ann.calls(claim), change({ status: 'completed' }), ann.calls(claim));
  expect(team.all.of('task.claimed').map(({ task }) => task)).toEqual([3, 2]);
});

it('shows a cycle', () => {
  const team = given(crew(), add(), add({ blocked_by: [1] }), add({ blocked_by: [2] }));
  expect(() => team.when(change({ add_blocked_by: [3] }))).toThrow('1 → 3 → 2 → 1');
  expect(() => team.when(change({ id: 3, add_blocks: [1] }))).toThrow('3 → 2 → 1 → 3');
  expect(() => team.when(change({ add_blocks: [1] }))).toThrow('1 → 1');
});

it('is changed only by its owner and its creator, and wakes nobody', () => {
  const team = given(crew(), everyone, ann.calls(tool('task_create', { subject: '@bob', owner: 'bob' })));
  const note = update({ note: '@ann @bob' });
  const steps = team.when(ann.calls(note), bob.calls(note), cy.calls(note), ann.isSilent, bob.isSilent, cy.isSilent);
  expect(steps.results.map((result) => result.split(':')[0])).toEqual(['ok', 'ok', 'error']);
  expect([steps.woken, steps.ending.status]).toEqual([[], 'settled']);
});

it('can be claimed again when its owner is removed', () => {
  const team = given(crew(), add(), everyone, bob.calls(claim), crew({ agents: ['ann'] }));
  expect(team.when(ann.calls(claim)).of('task.claimed')).toEqual([{ task: 1, agent: 'ann' }]);
});

it.each([[['ann']], [['ann', 'bob']]])('is free when it is reopened after its owner left, among %j', (agents) => {
  const team = given(crew(), add({ owner: 'bob' }), change({ status: 'failed' }), crew({ agents: ['ann'] }));
  team.when(crew({ agents }), change({ status: 'pending' }), everyone);
  expect(team.when(ann.calls(claim)).of('task.claimed')).toHaveLength(1);
});

it('counts a reopened task against the limit', () => {
  const team = given(crew({ caps: { open_tasks: 1 } }), add(), change({ status: 'completed' }), add());
  expect(() => team.when(add())).toThrow('at most 1 open');
  expect(() => team.when(change({ status: 'pending' }))).toThrow('at most 1 open');
});

it('keeps at hand only the tasks that were settled last, and those that can still block', () => {
  const team = given(crew(), add(), change({ status: 'failed' }));
  for (let id = 2; id <= SETTLED_KEPT + 3; id++) team.when(add(), change({ id, status: 'completed' }));
  const { byId } = team.team.tasks;
  expect([byId.size, ...[...byId.keys()].slice(0, 2)]).toEqual([SETTLED_KEPT + 1, 1, 4]);
  expect(() => team.when(change({ id: 3, status: 'pending' }))).toThrow('Task 3 was closed long ago and is archived.');

  team.when(change({ id: 4, status: 'pending', add_blocked_by: [1, 2] }), everyone);
  expect(team.when(ann.calls(tool('task_claim', { id: 4 }))).results).toEqual(['error: Task 4 waits for task 1.']);
});
