import { agent, ann, bob, crew, given, person, request, tool } from '../testing/index.js';

const read = (key = 'k', more = {}) => tool('team_state_read', { key, ...more });
const write = (value, more = {}) => tool('team_state_write', { key: 'k', value, ...more });
const remove = tool('team_state_delete', { key: 'k' });
const put = (value, more = {}) => request('state_write.requested', { key: 'k', value, ...more });
const atWork = (file = {}) => given(crew(file), put('old'), person.says('@ann @bob'));

it('refuses the second of two writers, shows it the current value, and then lets it write', () => {
  const team = atWork();
  team.when(ann.calls(read()), bob.calls(read()), ann.calls(write('hers')));
  expect(team.when(bob.calls(write('his'))).results[0]).toMatch(/^error: Not written.*"version":2.*"hers"/);
  expect(team.when(bob.calls(write('both'))).results).toEqual(['ok: Written as version 3.']);
});

it('does not count a read whose result the model has not had yet', () => {
  expect(
    atWork()
      .when(ann.calls(read(), write(1), write(1)))
      .of('state.written'),
  ).toEqual([]);
});

it('takes a version that is named, by an agent or a person', () => {
  const team = atWork();
  team.when(ann.calls(write('a', { expected_version: 1 }), write('b', { expected_version: 1 })));
  expect(() => team.when(put('c', { expected_version: 1 }))).toThrow('is at version 2');
  expect(team.all.of('state.written').map(({ value }) => value)).toEqual(['old', 'a']);
});

it('lets only the last writer delete, and counts on afterwards', () => {
  const team = atWork();
  team.when(ann.calls(write(null, { expected_version: 1 })));
  expect(team.when(bob.calls(remove)).results[0]).toContain('ann wrote this key last');
  expect(team.when(ann.calls(remove, write(1))).results).toEqual(['ok: Deleted.', 'ok: Written as version 3.']);
});

it("keeps a thread's keys to itself", () => {
  const team = atWork();
  team.when(ann.calls(write('mine', { scope: 'thread' })), person.says('go', { thread: 't' }));
  const step = team.when(agent('ann', 't').calls(read('k', { scope: 'thread' }), tool('team_state_read')));
  expect(step.results).toEqual(['error: No state key "k" in thread "t".', 'ok: {"keys":[{"key":"k","version":1}]}']);
});

it.each(['__proto__', 'constructor', 'a.b', '*', '\0'])('treats %j as an ordinary key and note name', (key) => {
  const value = JSON.parse('{"__proto__":{"a":1}}');
  const note = [tool('memory_write', { name: key, text: 'mine' }), tool('memory_read', { name: key })];
  const team = atWork();
  const { results } = team.when(ann.calls(read(key), write(value, { key }), read(key), ...note), bob.calls(note[1]));
  expect(results[0]).toContain('No state key');
  expect(results[2]).toContain('"value":{"__proto__":{"a":1}}');
  expect(results.slice(4)).toEqual(['ok: mine', expect.stringContaining('No note')]);
});

it.each([
  [{ state_value_bytes: 9 }, 'the limit is 9'],
  [{ state_bytes: 12 }, 'holds 12 bytes'],
  [{ state_keys: 1 }, 'holds 1 keys'],
])('names the limit %j', (caps, words) => {
  expect(() => atWork({ caps }).when(put('12345678', { key: 'other' }))).toThrow(words);
});
