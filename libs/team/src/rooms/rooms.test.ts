import fc from 'fast-check';
import { chainStatus } from '../chains/ending.js';
import { definitionOf } from '../roster/definition.js';
import { after, agent, crew, HOUR, MINUTE, person, request } from '../testing/cast.js';
import { given } from '../testing/story.js';

const room = (more = {}) => request('room_create.requested', { name: 'den', members: ['ann', 'bob', 'cy'], ...more });
const post = (text, more = {}) => request('room_message.received', { room: 'den', text, ...more });
const den = (story) => story.team.rooms.all.get('den');
const floor = (story) => den(story)?.runs[0]?.speaker?.seat.address;
const seat = (name) => {
  const does = (act) => (story) => act(agent(name, [...story.team.members.get(name).turns.keys()][0]))(story);
  return {
    says: (text) => does((self) => self.says(text)),
    passes: does((self) => self.says('pass')),
    fails: does((self) => self.fails('fatal')),
  };
};
const [ann, bob, cy] = ['ann', 'bob', 'cy'].map(seat);
const shown = ({ team, all }) =>
  all
    .of('message.posted')
    .flatMap(({ thread, author, text }) => (thread === den({ team }).thread ? `${author}: ${text}` : []));
const heardBy = ({ log }, name) =>
  log
    .filter(({ type, data }) => type === 'wake.queued' && data.agent === name)
    .map(({ data }) => data.messages.map((id) => log[id - 1].data.text).join('+'));

it('lets bots speak one after another, in an order that rotates, until a round is silent', () => {
  const team = given(crew(), room(), post('Ideas?'), ann.says('A'), bob.says('B'), cy.says('C'));
  team.when(bob.says('B2'), cy.says('(pass)'), ann.says('[SILENT]'));
  expect(team.all.woken).toEqual(['ann', 'bob', 'cy', 'bob', 'cy', 'ann']);
  expect(heardBy(team, 'cy')).toEqual(['Ideas?+A+B', 'B2']);
  expect(shown(team)).toEqual(['user: Ideas?', 'ann: A', 'bob: B', 'cy: C', 'bob: B2']);
  expect(team.all.ending).toMatchObject({ status: 'settled', result: 'B2', usage: { turns: 6, input_tokens: 600 } });
});

it('calls only those who are named, and whom they name', () => {
  const team = given(
    crew(),
    room(),
    post('@bob your view? cc @nobody'),
    bob.says('@ann knows'),
    ann.says('42'),
    bob.passes,
  );
  expect(team.all.woken).toEqual(['bob', 'ann', 'bob']);
  expect(team.all.of('room.opened')[0].mentions).toEqual([
    { to: 'bob', outcome: 'woken' },
    { to: 'nobody', outcome: 'unknown' },
  ]);
  expect(team.when(post('@all and now?'), ann.passes, bob.passes, cy.passes).ending).toMatchObject({
    status: 'settled',
    result: null,
  });
  expect(heardBy(team, 'cy')).toEqual(['@bob your view? cc @nobody+@ann knows+42+@all and now?']);
});

it('does not search a message that says whom it is for', () => {
  const team = given(crew(), room());
  expect(team.when(post('@all stop', { to: 'cy' })).woken).toEqual(['cy']);
  expect(() => team.when(post('x', { to: 'dee' }))).toThrow('has no seat in this room. Seats: ann, bob, cy.');
});

it('says who was named in the last round and left unanswered', () => {
  const team = given(
    crew(),
    room(),
    post('@ann go'),
    ann.says('@bob 1'),
    bob.says('@ann 2'),
    ann.says('@bob 3'),
    bob.says('@ann 4'),
  );
  expect(team.all.ending.status).toBe('bounded');
  expect(team.all.of('room.ended')).toMatchObject([{ ending: 'bounded', rounds: 3, unanswered: ['ann'] }]);
  expect(shown(team).at(-1)).toBe(
    'muster: The room reached its limit of 3 rounds. Named, and left without a turn: ann.',
  );
});

it('ends at its limit of messages, in which passes do not count', () => {
  const team = given(crew(), room({ messages: 2 }), post('Go'), ann.passes, bob.says('B'), cy.says('C'));
  expect(team.all.ending).toMatchObject({ status: 'bounded', reason: 'The room reached its limit of 2 messages.' });
});

it('calls for a person on @user, until one writes', () => {
  const team = given(crew(), room(), post('@ann go'), ann.says('@user which one?'));
  expect([...team.team.needsYou.values()]).toMatchObject([{ thread: den(team).thread, text: 'ann: @user which one?' }]);
  team.when(post('That one'));
  expect(team.team.needsYou.size).toBe(0);
});

it('stops a bot at once, and until a person names it again', () => {
  const team = given(crew(), room(), post('Go'));
  expect(team.when(post('@ann stop')).of('turn.ended')).toMatchObject([{ agent: 'ann', outcome: 'stopped' }]);
  expect(floor(team)).toBeUndefined();
  expect(team.when(post('More?'), bob.says('@ann speak. stop @cy'), cy.passes).woken).toEqual(['bob', 'cy']);
  expect(team.all.of('room.ended').at(-1)).toMatchObject({ ending: 'settled', unanswered: ['ann'] });
  expect(team.when(post('halt @all'), post('Anyone?')).woken).toEqual([]);
  expect(team.when(post("don't stop now, @ann")).woken).toEqual(['ann']);
});

it('lets the speaker finish when a person writes again, and then starts afresh', () => {
  const team = given(crew(), room(), post('One'), ann.says('A'), post('Two'), post('Three'));
  expect(floor(team)).toBe('bob');
  expect(team.when(bob.says('B')).woken).toEqual(['ann']);
  expect(team.all.of('room.ended').map(({ ending }) => ending)).toEqual(['superseded', 'superseded']);
  expect(heardBy(team, 'ann')).toEqual(['One', 'Two+Three+B']);
});

it('counts a failure, a slow turn and a paused bot as a pass, with a notice', () => {
  const team = given(crew(), room(), person.pauses('cy'), post('Go'), ann.fails, after(5 * MINUTE));
  expect(shown(team).slice(1)).toEqual([
    expect.stringMatching(/^muster: The turn of ann counts as a pass\. .*The provider said no/),
    'muster: The turn of bob counts as a pass. bob gave no answer within 5 min.',
    'muster: The turn of cy counts as a pass. cy is paused.',
  ]);
  expect([team.all.ending.status, team.team.chains.size]).toEqual(['settled', 0]);
});

it('waits for a paused team', () => {
  const team = given(crew(), room(), post('Go'), person.pauses(), ann.says('A'), after(HOUR));
  expect(chainStatus(team.team, den(team).runs[0].chain)).toBe('waiting');
  expect(team.when(person.resumes()).woken).toEqual(['bob']);
});

it('goes on without a bot that leaves the team', () => {
  const team = given(crew(), room(), post('Go'));
  expect(team.when(crew({ agents: ['bob', 'cy'] })).woken).toEqual(['bob']);
  expect(den(team).settings.members).toEqual(['bob', 'cy']);
  team.when(crew({ agents: ['dee'] }));
  expect(() => team.when(post('Anyone?'))).toThrow('All the bots of den are gone');
});

it.each([
  [['ann'], 'A room seats 2 to 6 bots, not 1.'],
  [['ann', 'CREW/Ann'], '"CREW/Ann" has a seat already.'],
  [['ann', 'dee'], '"dee" is not a member of crew. Members: ann, bob, cy.'],
  [['ann', 'a/b/c'], 'is not an address'],
])('refuses the seats %j', (members, why) => expect(() => given(crew(), room({ members }))).toThrow(why));

it('is changed by a team file only where that differs, and only removed if a file declared it', () => {
  const declares =
    (...rooms) =>
    (story) =>
      request('team.applied', { ...definitionOf(story.team), rooms })(story);
  const file = declares({ name: 'den', members: ['ANN', 'crew/bob'] });
  const team = given(crew(), file, room({ name: 'mine' }), post('@bob stop'), post('Go'));
  expect(team.when(file).events).toHaveLength(1);
  expect(team.when(declares()).of('turn.ended')).toMatchObject([{ agent: 'ann', outcome: 'stopped' }]);
  expect([[...team.team.rooms.all.keys()], team.team.chains.size]).toEqual([['mine'], 0]);
});

it('never passes its rounds or messages, has one speaker at a time, and always ends', () => {
  const NAMES = ['ann', 'bob', 'cy', 'dee', 'peer:lab', 'far/away'];
  const name = fc.constantFrom(...NAMES, 'all', 'user');
  const text = fc.array(
    fc.oneof(
      name.map((one) => `@${one}`),
      fc.constantFrom('word', 'stop', 'pass'),
    ),
    { minLength: 1, maxLength: 3 },
  );
  const weighted = (weight, kind, value) => ({ weight, arbitrary: fc.tuple(fc.constant(kind), value) });
  const step = fc.oneof(
    weighted(30, 'speak', text),
    weighted(4, 'post', text),
    weighted(1, 'seat', fc.shuffledSubarray(NAMES, { minLength: 2 })),
    weighted(
      3,
      'upset',
      fc.constantFrom('fail', 'wait', 'pause', 'resume', 'stop ann', 'stop team', 'stop chain', 'reapply'),
    ),
  );
  const limits = fc.record({
    members: fc.shuffledSubarray(NAMES, { minLength: 2 }),
    rounds: fc.integer({ min: 1, max: 4 }),
    messages: fc.integer({ min: 1, max: 12 }),
  });
  const everyone = crew({ agents: NAMES.slice(0, 4) });
  const answer = (words) => (story) => {
    const { owner, id, to } = [...story.team.deliveries.summonses.values()][0] ?? {};
    const report = words
      ? { status: 'answered', text: words, turns: 1 }
      : { status: 'failed', reason: 'No.', turns: 1 };
    const body = { type: 'summons_report', summons: id, owner, report };
    if (to?.peer)
      request('errand.returned', {
        errand: id + 1,
        ...(words ? { status: 'ok', result: { text: words } } : { status: 'error', result: 'No.' }),
      })(story);
    else if (to?.team) request('letter.received', { from: 'far', id, time: story.now, body })(story);
    else if (to && [...story.team.turns.values()].some(({ call }) => call))
      (words ? seat(to.name).says(words) : seat(to.name).fails)(story);
  };
  const upsets = {
    ...{ fail: answer(), wait: after(5 * MINUTE), pause: person.pauses(), resume: person.resumes(), reapply: everyone },
    ...{ 'stop ann': person.stops('ann'), 'stop team': person.stops() },
    'stop chain': (story) =>
      [...story.team.chains.keys()].slice(0, 1).map((chain) => request('chain_stop.requested', { chain })(story)),
  };
  const acts = {
    speak: (words) => answer(words.join(' ')),
    post: (words) => post(words.join(' ')),
    seat: (members) => request('room_update.requested', { room: 'den', members }),
    upset: (kind) => upsets[kind],
  };
  const endings = new Set();
  const property = fc.property(limits, fc.array(step, { maxLength: 80, size: 'max' }), (settings, steps) => {
    const story = given(everyone, room(settings), post('Go'));
    for (const [kind, value] of steps) expect(story.when(acts[kind](value)) && story.team.turns.size).toBeLessThan(2);
    story.when(person.resumes(), after(3 * HOUR));
    const { chains, deadlines, errands, rooms, deliveries } = story.team;
    expect([
      chains.size,
      deadlines.length,
      errands.size,
      rooms.runs.size,
      deliveries.summonses.size,
      deliveries.visits.size,
    ]).toEqual([0, 0, 0, 0, 0, 0]);
    for (const { chain } of story.log.filter(({ type }) => type === 'room.opened')) {
      const of = (wanted) =>
        story.log.filter((event) => event.chain === chain && event.type === wanted).map(({ data }) => data);
      expect(
        of('message.posted').filter(({ author, notice }) => author !== 'user' && !notice).length,
      ).toBeLessThanOrEqual(settings.messages);
      expect(Math.max(...of('room.called').map(({ round }) => round))).toBeLessThanOrEqual(settings.rounds);
      expect(of('summons.sent').length).toBeLessThanOrEqual(settings.rounds * NAMES.length);
      expect([of('room.ended').length, of('chain.ended').length]).toEqual([1, 1]);
      endings.add(of('room.ended')[0].ending);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
  expect(endings.size).toBe(4);
});
