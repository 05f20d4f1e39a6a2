import assert from 'node:assert/strict';
import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { Refusal } from '#lib/rules';
import { teamRules } from './decide.js';
import { CORE_EVENT_TYPES } from './events.js';
import { anyMove, anyTeam, Dice, playOut } from './testing/chaos.js';
import { Story } from './testing/index.js';
import { PROMISES } from './testing/referee.js';

// For a longer hunt: RULES_RUNS=5000 RULES_SEED=7
const numRuns = Number(process.env.RULES_RUNS ?? 150);
const seed = Number(process.env.RULES_SEED ?? 1);

const rolls = (length) => fc.array(fc.noBias(fc.nat(5039)), { minLength: length, maxLength: length });
const games = fc.tuple(rolls(41), fc.array(rolls(13), { maxLength: 150, size: 'max' }));

/** The whole value as text. Shared references are numbered, and keys without a value left out, as JSON does. */
function picture(team) {
  const seen = new Map();
  return JSON.stringify(team, (_, part) => {
    if (typeof part !== 'object' || part === null) return part;
    if (part instanceof Map || part instanceof Set || Symbol.iterator in part) return [...part];
    if (!('id' in part || 'deferred' in part) || 'type' in part) return part;
    if (seen.has(part)) return `#${seen.get(part)}`;
    seen.set(part, seen.size);
    return part;
  });
}

/** Checks after each input that the rules left nothing undone, or changed nothing if they refused. */
class WatchedStory extends Story {
  decide(input) {
    const { team } = this;
    const mayRefuse = input.actor === 'user:pat';
    const before = mayRefuse && picture(team);
    try {
      super.decide(input);
    } catch (error) {
      if (!mayRefuse || !(error instanceof Refusal)) throw error;
      assert.equal(picture(team), before);
    }
    for (const { turns, wakes, id } of team.chains.values()) assert(turns.size + wakes.size > 0, `chain ${id} is idle`);
    for (const turn of team.turns.values()) assert(turn.deadline || turn.hold === 'parked');
    for (const { paused, turns, queue } of team.members.values()) {
      const holds = [...turns.values()].map(({ hold }) => hold);
      const seats = holds.filter((hold) => hold !== 'gate' && hold !== 'parked').length;
      if (team.paused || paused || seats >= team.settings.limits.conversations) continue;
      assert(!holds.includes('parked') && [...queue.keys()].every((thread) => turns.has(thread)), 'work is waiting');
    }
    return [];
  }
}

function play([setting, moves]) {
  const story = new WatchedStory();
  const dice = new Dice(setting);
  story.when(anyTeam(dice));
  for (const move of moves) story.when(anyMove(new Dice(move), story));
  const midway = { seq: story.team.seq, picture: picture(story.team), snapshot: serialize(story.team) };
  playOut(story, dice);
  return { story, midway };
}

function expectNothingLeft(team) {
  const { chains, turns, asks, gates, deadlines, budget, cooldowns, needsYou } = team;
  const left = [chains, turns, asks, gates, deadlines, budget.waiting];
  for (const member of team.members.values()) {
    left.push(member.queue, member.ready, member.turns, member.parked);
    assert.deepEqual([member.waiting, member.working], [0, 0]);
  }
  for (const { deferred } of cooldowns.values()) left.push(deferred);
  assert.equal(left.flatMap((collection) => [...collection]).length, 0);
  assert.deepEqual([budget.held, budget.loan.held], [{ tokens: 0, cost: 0 }, 0]);
  assert(!needsYou.has(''));
}

function replay(team, log) {
  return log
    .filter(({ input }) => input)
    .flatMap(({ type, data, actor, time }) => teamRules.decide(team, { type, data, actor }, time));
}

it('keeps every promise, whatever agents, people and the clock do', () => {
  const seen = new Set();
  const property = fc.property(games, (game) => {
    const { story, midway } = play(game);
    const text = JSON.stringify(story.log);
    const log = JSON.parse(text);
    for (const { type, data } of log) seen.add(type).add(data.outcome).add(data.status).add(data.reason);
    for (const check of Object.values(PROMISES)) check(log);
    expectNothingLeft(story.team);

    const folded = teamRules.initial();
    for (const event of log) {
      teamRules.evolve(folded, event);
      if (event.seq === midway.seq) assert.equal(picture(folded), midway.picture);
    }
    assert.equal(picture(folded), picture(story.team));

    assert.equal(JSON.stringify(replay(teamRules.initial(), log)), text);
    const rest = log.slice(midway.seq);
    assert.equal(JSON.stringify(replay(deserialize(midway.snapshot), rest)), JSON.stringify(rest));
  });
  fc.assert(property, { seed, numRuns, endOnFailure: true });

  // The games are worth something only if they reach the corners.
  const corners = [
    ...CORE_EVENT_TYPES.filter(
      (type) =>
        ![
          'prompt.changed',
          'task_create.requested',
          'state_delete.requested',
          'letter.received',
          'letter.declined',
          'team.forked',
          'team.erased',
        ].includes(type),
    ),
    ...['unknown', 'self', 'reply', 'no_edge', 'over_limit', 'too_deep', 'queue_full', 'deferred', 'woken'],
    ...['settled', 'failed', 'bounded', 'stopped', 'budget', 'ack_corrected', 'ack_missing', 'output_due'],
  ];
  expect(corners.filter((corner) => !seen.has(corner))).toEqual([]);
});
