import { after, agent, ann, bob, crew, cy, given, person, SECOND, send, tool } from '../testing/index.js';

const start = person.says('go');

describe("a person's message", () => {
  it.each([
    ['go', {}, ['bob']],
    ['@cy and @ann', {}, ['cy', 'ann']],
    ['@nobody', {}, ['bob']],
    ['@all', {}, ['ann', 'bob', 'cy']],
    ['@cy @everyone', {}, ['cy', 'ann', 'bob']],
    ['@cy @all', { to: 'ANN' }, ['ann']],
  ])('%j with %j wakes %j, whatever the edges and limits', (text, more, woken) => {
    const team = given(crew({ entry: 'bob', edges: [], limits: { mentions: 1 } }));
    expect(team.when(person.says(text, more)).woken).toEqual(woken);
  });

  it('is refused, and not logged, when it cannot be delivered', () => {
    const team = given(crew({ caps: { queued_wakes: 1 } }), start, start);
    const { length } = team.log;
    expect(() => team.when(person.says('go', { to: 'anne' }))).toThrow('Members: ann, bob, cy.');
    expect(() => team.when(person.says('é'.repeat(131_073)))).toThrow('262146 bytes, and the limit is 262144');
    expect(() => team.when(start)).toThrow('already queued for ann');
    expect(team.log).toHaveLength(length);
  });
});

describe("an agent's mention", () => {
  it.each([
    ['@dee', {}, ['dee: unknown'], 'Members: ann, bob, cy'],
    ['@ann', {}, ['ann: self'], 'You named yourself'],
    ['@bob', { edges: ['bob>ann'] }, ['bob: no_edge'], 'no edge to bob'],
    ['@bob @cy', { limits: { mentions: 1 } }, ['bob: woken', 'cy: over_limit'], 'at most 1'],
    ['@bob', { limits: { depth: 1 } }, ['bob: too_deep'], 'you are the last'],
    ['@bob', { caps: { queued_wakes: 1 } }, ['bob: woken'], 'bob was woken'],
  ])('%j under %j is %j', (text, file, mentions, words) => {
    const step = given(crew(file), start).when(ann.calls(send(text)));
    expect(step.mentions).toEqual(mentions);
    expect(step.results[0]).toContain(words);
    expect(step.woken).toEqual(mentions[0] === 'bob: woken' ? ['bob'] : []);
  });

  it('finds a full queue', () => {
    const team = given(crew({ caps: { queued_wakes: 1 } }), person.says('@bob'), person.says('@bob'), start);
    expect(team.when(ann.says('@bob')).mentions).toEqual(['bob: queue_full']);
  });

  it('does not go round in a circle', () => {
    const team = given(crew(), start, ann.calls(send('@bob')), ann.isSilent, bob.calls(send('@cy')), bob.isSilent);
    expect(team.when(cy.calls(send('@ann')), cy.isSilent).mentions).toEqual(['ann: too_deep']);
    expect(team.all.ending).toMatchObject({ status: 'settled', usage: { turns: 3 } });
  });

  it('waits for the cooldown, with the others of its pair, which starts the next one', () => {
    const team = given(crew(), start, ann.calls(send('@bob one')), bob.isSilent, after(10 * SECOND));
    const step = team.when(ann.calls(send('@bob two'), send('@bob three')));
    expect(step.mentions).toEqual(['bob: deferred', 'bob: deferred']);
    expect(step.results[0]).toContain('in 50 s');
    expect(team.when(after(50 * SECOND - 1)).woken).toEqual([]);
    expect(team.when(after(1)).of('turn.started')[0].wakes).toHaveLength(2);
    expect(team.when(ann.says('@bob four')).mentions).toEqual(['bob: deferred']);
  });

  it('of @user sets the mark until a person writes in that thread', () => {
    const team = given(crew(), start, ann.says('@user which one?'), person.says('hi', { thread: 'other' }));
    expect([...team.team.needsYou.values()]).toMatchObject([{ reason: 'mentioned', thread: 'main' }]);
    team.when(person.says('the red one'));
    expect(team.team.needsYou.size).toBe(0);
  });

  it.each(['response_required', 'ack_required'])('with %s posts nothing unless it wakes', (wish) => {
    const team = given(crew({ edges: ['ann>bob'] }), start);
    const step = team.when(ann.calls(send('@bob @cy', { [wish]: true }), send('anyone', { [wish]: true })));
    expect(step.posts).toEqual([]);
    expect(step.results).toEqual([expect.stringMatching(/^error.*no edge/), expect.stringMatching(/^error.*@name/)]);
  });
});

describe('end_turn', () => {
  const handOff = send('@bob go', { end_turn: true });
  it.each([
    ['ends the turn', [handOff], 1],
    ['waits for a call that failed', [handOff, tool('task_claim')], 0],
    ['waits for its own mention that woke nobody', [send('@dee', { end_turn: true })], 0],
    ["waits for another message's mention that woke nobody", [send('@dee'), handOff], 0],
  ])('%s', (_, calls, ended) => {
    const team = given(crew(), start);
    expect(team.when(ann.calls(...calls)).of('turn.ended')).toHaveLength(ended);
  });
});

it.each(['', ' \n', '[SILENT]', 'NO_REPLY', '**[SILENT]**'])('does not post the closing text %j', (text) => {
  const step = given(crew(), start).when(ann.says(text));
  expect(step.posts).toEqual([]);
  expect(step.of('turn.ended')).toMatchObject([{ outcome: 'silent' }]);
});

describe('threads', () => {
  const inThreads = (n) => Array.from({ length: n }, (_, at) => person.says('go', { thread: `t${at}` }));

  it('have cooldowns of their own', () => {
    const team = given(crew(), ...inThreads(2), agent('ann', 't0').says('@bob'));
    expect(team.when(agent('ann', 't1').says('@bob')).mentions).toEqual(['bob: woken']);
  });

  it('run one turn at a time, in order of arrival', () => {
    const team = given(crew(), start, start, start);
    expect(team.all.woken).toEqual(['ann']);
    team.when(ann.says('1'), ann.says('2'), ann.says('3'));
    const chainsOf = (type) => team.log.filter((event) => event.type === type).map(({ chain }) => chain);
    expect(chainsOf('chain.ended')).toEqual(chainsOf('chain.started'));
  });

  it('are worked eight at a time, and one at a gate holds up no other', () => {
    const team = given(crew({ agents: [{ name: 'ann', approve: ['task_list'] }] }), ...inThreads(50));
    expect(team.all.woken).toHaveLength(8);
    expect(team.when(agent('ann', 't0').calls(tool('task_list'))).woken).toEqual(['ann']);
    for (let at = 1; at < 50; at++) team.when(agent('ann', `t${at}`).says('done'));
    expect(team.all.of('chain.ended')).toHaveLength(49);
  });
});
