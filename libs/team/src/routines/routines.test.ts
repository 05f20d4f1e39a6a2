import { teamRules } from '../decide.js';
import { definitionOf } from '../roster/definition.js';
import { after, agent, crew, HOUR, MINUTE, person, request, tool } from '../testing/cast.js';
import { given, NOON } from '../testing/story.js';

const ann = agent('ann', '@bot/ann');
const digest = { agent: 'ann', name: 'digest', schedule: 'every hour', prompt: 'Sum up the news.' };
const create = (more = {}) => request('routine_create.requested', { ...digest, ...more });
const ask = (verb, more = {}) => request(`routine_${verb}.requested`, { agent: 'ann', routine: 'Digest', ...more });
const declares =
  (...routines) =>
  (story) =>
    request('team.applied', { ...definitionOf(story.team), routines })(story);
const down = (duration) => (story) => {
  story.now += duration;
  after(0)(story);
};
const nextOf = (story) => (teamRules.deadline(story.team).at - NOON) / MINUTE;
const names = (story) =>
  [...story.team.routines.all.values()].map(({ name, paused }) => name + (paused ? ' (paused)' : ''));
const failure = [after(HOUR), ann.fails('fatal')];

it('posts its result in the Bot Chat, and nothing if it is silent', () => {
  const team = given(crew(), create());
  expect(team.when(after(59 * MINUTE)).woken).toEqual([]);
  const first = team.when(after(MINUTE), ann.says('All quiet.'));
  expect(first.of('message.posted')).toMatchObject([{ author: 'ann', text: 'All quiet.', thread: '@bot/ann' }]);
  expect(first.of('routine.finished')).toMatchObject([{ name: 'digest', status: 'answered', result: 'All quiet.' }]);
  const second = team.when(after(HOUR), ann.says('[SILENT]'));
  expect(second.posts).toEqual([]);
  expect(second.of('routine.finished')).toMatchObject([{ status: 'silent', result: undefined }]);
});

it.each(['every hour', '0 * * * *'])('catches up once on five missed firings of %j, and keeps its beat', (schedule) => {
  const team = given(crew(), create({ schedule }));
  const caughtUp = team.when(down(5 * HOUR + 20 * MINUTE), ann.isSilent);
  expect(caughtUp.woken).toEqual(['ann']);
  expect(caughtUp.of('routine.skipped')).toEqual([]);
  expect(nextOf(team)).toBe(6 * 60);
});

it('does not overlap itself', () => {
  const team = given(crew(), create({ schedule: '5m' }), after(5 * MINUTE));
  expect(team.when(after(10 * MINUTE)).of('routine.skipped')).toHaveLength(2);
  expect(() => team.when(ask('run'))).toThrow('Its last run has not ended.');
  expect(team.when(ann.says('Done.'), after(5 * MINUTE)).woken).toEqual(['ann']);
});

it('owes a paused agent one run', () => {
  const team = given(crew(), create(), person.pauses('ann'), after(5 * HOUR));
  expect(team.when(person.resumes('ann'), ann.says('Here.')).woken).toEqual(['ann']);
});

it('is paused by five failures in a row, and calls for a person', () => {
  const four = [...failure, ...failure, ...failure, ...failure];
  const team = given(crew(), create(), ...four, after(HOUR), ann.isSilent, ...four, after(HOUR), person.stops('ann'));
  expect(names(team)).toEqual(['digest']);
  expect(team.when(...failure).of('attention.requested')).toMatchObject([
    { reason: 'routine', thread: '@bot/ann', text: expect.stringContaining('The provider said no.') },
  ]);
  expect(team.when(after(9 * HOUR)).woken).toEqual([]);
  team.when(ask('resume'), ...failure);
  expect([names(team), team.team.needsYou.size]).toEqual([['digest'], 0]);
});

it('calls for a person until the failing routine itself is dealt with', () => {
  const team = given(crew(), create(), create({ name: 'other', paused: true }), ...Array(5).fill(failure).flat());
  expect(team.when(ask('resume', { routine: 'other' })).of('attention.cleared')).toEqual([]);
  expect(team.when(ask('delete')).of('attention.cleared')).toEqual([{ thread: '@bot/ann' }]);
});

it('does not catch up after a pause, unless it fires only once', () => {
  const paused = (schedule) => given(crew(), create({ schedule }), ask('pause'), after(150 * MINUTE));
  expect(paused('every hour').when(ask('resume'), after(29 * MINUTE)).woken).toEqual([]);
  const reminder = paused('in 1h');
  expect(reminder.when(ask('resume'), after(0), ann.isSilent, after(9 * HOUR)).woken).toEqual(['ann']);
  expect(reminder.when(ask('update', { schedule: 'in 1h' }), after(HOUR)).woken).toEqual(['ann']);
});

it('keeps its next firing through a run by hand and a new prompt, but not a new schedule', () => {
  const team = given(
    crew(),
    create(),
    after(10 * MINUTE),
    ask('run'),
    ann.isSilent,
    ask('update', { prompt: 'Less.' }),
  );
  expect(nextOf(team)).toBe(60);
  team.when(ask('update', { schedule: '2h' }));
  expect(nextOf(team)).toBe(130);
});

it('refuses a twin, a bad edit and an unknown name, and changes nothing', () => {
  const team = given(crew(), create());
  expect(() => team.when(create({ name: 'DIGEST' }))).toThrow('already has a routine "digest"');
  expect(() => team.when(ask('update', { schedule: '0 0 31 4 *', prompt: 'x' }))).toThrow('can never fire');
  expect(() => team.when(ask('pause', { routine: 'x' }))).toThrow('ann has no routine "x". Its routines: digest.');
  expect([...team.team.routines.all.values()]).toMatchObject([{ schedule: 'every hour', prompt: digest.prompt }]);
});

it('finishes a run after it is deleted, and goes with its agent', () => {
  const team = given(crew(), create(), create({ agent: 'bob' }), ask('run'), ask('delete'));
  expect(team.when(ann.says('Last.')).of('routine.finished')).toHaveLength(1);
  team.when(crew({ agents: ['ann'] }));
  expect([names(team), team.team.deadlines]).toEqual([[], []]);
});

it('makes room among a hundred only by dropping a reminder that has fired', () => {
  const many = Array.from({ length: 99 }, (_, n) => create({ name: `r${n}`, paused: true }));
  const team = given(crew(), ...many, create({ schedule: 'in 1m' }));
  expect(() => team.when(create({ name: 'more' }))).toThrow('100 routines, which is the limit');
  expect(team.when(after(MINUTE), ann.isSilent, create({ name: 'more' })).of('routine.deleted')).toMatchObject([
    { name: 'digest' },
  ]);
});

it('is paused in a fork', () => {
  expect(names(given(crew(), create(), request('team.forked', { name: 'copy', from: 'crew', at: 1 })))).toEqual([
    'digest (paused)',
  ]);
});

describe('in a team file', () => {
  it('is changed only where the file differs, and the others are left alone', () => {
    const team = given(crew(), declares(digest), create({ name: 'mine' }), after(10 * MINUTE), ask('pause'));
    expect(team.when(declares(digest)).events.map(({ type }) => type)).toEqual(['team.applied']);
    team.when(declares({ ...digest, prompt: 'Less.' }));
    expect([...team.team.routines.all.values()][0]).toMatchObject({ prompt: 'Less.', paused: true, next: NOON + HOUR });
    team.when(declares());
    expect(names(team)).toEqual(['mine']);
  });

  it('does not become the property of a file that only repeats it', () => {
    const team = given(crew(), create());
    team.when(declares(...definitionOf(team.team).routines), declares());
    expect(names(team)).toEqual(['digest']);
  });

  it('is resumed when the file no longer says paused', () => {
    expect(names(given(crew(), declares({ ...digest, paused: true }), declares(digest)))).toEqual(['digest']);
  });

  it.each(['in 30m', '2027-01-04T12:30Z'])('fires %j once, however often it is applied', (schedule) => {
    const file = declares({ ...digest, schedule });
    expect(given(crew(), file, after(HOUR), ann.isSilent, file, after(HOUR)).all.woken).toEqual(['ann']);
  });
});

describe('routine_create', () => {
  const asks = (more = {}) =>
    agent('ann').calls(tool('routine_create', { name: 'digest', schedule: 'daily at 9am', prompt: 'Go.', ...more }));
  const equipped = () => given(crew({ agents: [{ name: 'ann', tools: ['routines'] }] }), person.says('Remind me'));

  it('waits for a person', () => {
    const team = equipped();
    team.when(asks({ time_zone: 'Asia/Seoul' }));
    expect(names(team)).toEqual([]);
    expect(team.when(person.decides('allow')).results).toEqual([
      expect.stringContaining('next at: 2027-01-05T00:00:00.000Z, '),
    ]);
    expect(names(team)).toEqual(['digest']);
  });

  it('asks nobody to allow a schedule that makes no sense', () => {
    expect(equipped().when(asks({ schedule: 'soon' })).results).toEqual([
      expect.stringMatching(/^error: .*cannot be understood/),
    ]);
  });

  it('is only for those who are equipped with it', () => {
    expect(given(crew(), person.says('Remind me')).when(asks()).results).toEqual([
      expect.stringContaining('You have no tool'),
    ]);
  });
});
