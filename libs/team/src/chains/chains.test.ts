import { ann, bob, crew, given, person, request, send } from '../testing/index.js';
import { chainStatus } from './ending.js';

it('bounds two agents that keep asking each other, and says so', () => {
  const team = given(crew({ limits: { cooldown: 0 } }), person.says('go'));
  for (let n = 0; n < 13; n++) team.when(ann.says('@bob and you?'), bob.says('@ann and you?'));
  expect(team.all.ending).toMatchObject({ status: 'bounded', usage: { turns: 26 } });
  expect(team.all.posts.at(-1)).toMatch(
    /limit of 25 turns. Cancelled: a wake of ann; the ask from \w+ to \w+ \(\d+ times\)/,
  );
  expect(team.team.needsYou.get('main').reason).toBe('bounded');
});

it("fails with its first agent's turn", () => {
  const step = given(crew(), person.says('go')).when(ann.fails('fatal'));
  expect(step.ending).toMatchObject({ status: 'failed', reason: 'The provider said no.' });
  expect(step.posts).toEqual(['The turn of ann failed. The provider said no.']);
});

it('falls back on the last message for a result', () => {
  const team = given(crew(), person.says('go'), ann.says('@bob find X'), bob.says('42'), ann.isSilent);
  expect(team.all.ending.result).toBe('42');
});

it('has no result when nobody answers', () => {
  const team = given(crew(), person.says('Where is my parcel?'), ann.isSilent);
  expect(team.all.ending).toMatchObject({ status: 'settled', result: null });
});

it('keeps the result when a colleague closes with a question and then with a courtesy', () => {
  const team = given(crew(), person.says('go'), ann.says('@bob draft it'), bob.says('@ann here it is. Any changes?'));
  team.when(ann.says('The finished piece, in full.'), bob.says('Glad it works.'), ann.isSilent);
  expect(team.all.ending.result).toBe('The finished piece, in full.');
});

it("does not take the first agent's answer to a question for the result", () => {
  const team = given(crew(), person.says('go'), ann.says('@bob draft it'), bob.says('@ann which format?'));
  team.when(ann.says('Markdown.'), bob.says('The finished piece, in full.'), ann.isSilent);
  expect(team.all.ending.result).toBe('The finished piece, in full.');
});

it('takes a result that was posted by tool over an earlier closing text', () => {
  const team = given(
    crew(),
    person.says('go'),
    ann.says('', { parts: [send('@bob draft it')] }),
    ann.says('I asked bob.'),
  );
  team.when(bob.says('A draft.'), ann.says('', { parts: [send('The finished piece.', { end_turn: true })] }));
  expect(team.all.ending.result).toBe('The finished piece.');
});

it('is waiting only while nothing but a person can move it', () => {
  const story = given(crew({ daily_tokens: 1000 }), person.says('go'));
  const status = () => [...story.team.chains.values()].map((chain) => chainStatus(story.team, chain));
  expect(status()).toEqual(['running']);
  story.when(ann.needs(2000), request('attention.dismissed', {}));
  expect(status()).toEqual(['waiting']);
});

describe('output_schema', () => {
  const output_schema = { type: 'object', required: ['n'], properties: { n: { type: 'number' } } };
  const asked = () => given(crew(), person.says('go', { output_schema }));

  it('sends a mismatch back, and takes fenced JSON in which an @ is data', () => {
    const team = asked();
    expect(team.when(ann.says('{"n":"x"}')).of('turn.corrected')[0].text).toContain('n must be number');
    const step = team.when(ann.says('```json\n{"n":1,"by":"@bob"}\n```'));
    expect([step.ending.result, step.woken]).toEqual([{ n: 1, by: '@bob' }, []]);
  });

  it('fails the chain after three mismatches', () => {
    const steps = asked().when(ann.says('no'), ann.isSilent, ann.says('no'));
    expect(steps.ending).toMatchObject({ status: 'failed', result: null });
  });

  it('lets the first agent hand off, and asks it for the output at the end', () => {
    const team = asked();
    expect(team.when(ann.says('@bob look'), bob.isSilent).wakes).toEqual(['ann: output_due']);
    expect(team.when(ann.says('{"n":2}')).ending.result).toEqual({ n: 2 });
  });

  it('does not wake a first agent that was stopped while it waited', () => {
    const steps = asked().when(ann.says('@bob look'), person.stops('ann'), bob.says('42'));
    expect(steps.ending).toMatchObject({ status: 'stopped', reason: 'A person stopped ann.' });
  });

  it.each([{ type: 'strange' }, { $ref: '#' }])('refuses the schema %j', (schema) => {
    expect(() => given(crew(), person.says('go', { output_schema: schema }))).toThrow('not a usable JSON Schema');
  });
});
