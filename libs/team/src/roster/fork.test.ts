import fc from 'fast-check';
import { anyMove, anyTeam, Dice } from '../testing/chaos.js';
import { given } from '../testing/index.js';

const rolls = (length) => fc.array(fc.noBias(fc.nat(5039)), { minLength: length, maxLength: length });
const actor = 'user:pat';

it('leaves a fork of any history paused, with no call, lease, letter or charge', () => {
  let disowned = 0;
  const fork = ([setting, moves]) => {
    const story = given(anyTeam(new Dice(setting)));
    for (const move of moves) {
      try {
        story.when(anyMove(new Dice(move), story));
      } catch (error) {
        if (error.name !== 'Refusal') throw error;
      }
    }
    const { team } = story;
    fc.pre(team.born !== 0);
    const events = story.decide({ type: 'team.forked', actor, data: { name: 'b', from: 'a', at: team.seq } });
    const types = events.map(({ type }) => type);
    disowned += types.filter((type) => type === 'call.abandoned').length;

    expect(team).toMatchObject({
      paused: true,
      settings: { name: 'b' },
      budget: { daily: { tokens: 0 }, total: { cost: 0 }, held: { tokens: 0, cost: 0 } },
    });
    expect([...team.turns.values()].filter(({ call, holder }) => call ?? holder)).toEqual([]);
    expect(team.mail.outbox).toEqual([]);
    expect(types.filter((type) => type === 'call.started' || type === 'usage.assumed')).toEqual([]);
  };
  fc.assert(fc.property(fc.tuple(rolls(41), fc.array(rolls(13), { maxLength: 60 })), fork), { seed: 1, numRuns: 200 });
  expect(disowned).toBeGreaterThan(50);
});

it('takes the record of an erasure only where there is no team', () => {
  const erased = { type: 'team.erased', actor, data: { name: 'a', events: 9, hash: 'h' } };
  const story = given();
  expect(story.decide(erased)).toHaveLength(1);
  story.when(anyTeam(new Dice(Array(41).fill(0))));
  expect(() => story.decide(erased)).toThrow('can only begin a log');
});
