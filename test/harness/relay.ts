import { setTimeout as delay } from 'node:timers/promises';
import { call } from './mock-model.js';
import { eventually } from './waiting.js';

export const RELAY = { agents: ['a', 'b', 'c'], file: { limits: { cooldown: 0 }, budget: { daily_tokens: 1e12 } } };

/** A hands to B and B to C. Each writes the chain's own key and passes its tag on, in two steps, with some delay. */
export function relayModel(random) {
  return async ({ agent, wake, step }) => {
    await delay(random() * 20);
    // A turn that lost its call three times in a row fails, and its asker is woken to hear that.
    if (wake.reason === 'failed') return '[SILENT]';
    const tag = /#\S+/.exec(wake.text)[0];
    if (step === 0) return [call('team_state_write', { key: `${agent} ${tag}`, value: tag })];
    const next = { a: '@b ', b: '@c ', c: '' }[agent];
    return [call('team_chat_send', { text: `${next}${agent} did ${tag}`, end_turn: true })];
  };
}

/** Keeps a chain in flight in each team, as a careful client would: a post is sent again with its key until it is acknowledged. */
export function keepPosting(teams, pickNode, patience) {
  const acknowledged = [];
  const failures = [];
  const persist = (name, input, options) =>
    eventually(
      () =>
        pickNode()
          .call(name, input, { ...options, signal: AbortSignal.timeout(20_000) })
          .catch((error) => Promise.reject(failures.push(error) && error)),
      patience,
    );
  let stopped = false;
  const lanes = teams.map(async (team) => {
    for (let n = 1; !stopped; n++) {
      const text = `#${team}-${n}`;
      const { id, chain } = await persist('message.post', { team, text }, { key: text });
      acknowledged.push({ team, id, chain, text });
      while ((await persist('chain.get', { team, chain, wait: 5 })).status === 'running');
    }
  });
  return {
    acknowledged,
    failures,
    /** Resolves once every team has had two more posts acknowledged, so a whole chain of each has run. */
    async progress() {
      const from = acknowledged.length;
      await eventually(
        () => teams.every((team) => acknowledged.slice(from).filter((post) => post.team === team).length >= 2),
        patience,
      );
    },
    stop() {
      stopped = true;
      return Promise.all(lanes);
    },
  };
}

const count = (items, key) =>
  items.reduce((counts, item) => counts.set(key(item), (counts.get(key(item)) ?? 0) + 1), new Map());

/** Holds a relay team's log to the promises, against what the client was told and what the model was asked. */
export async function expectWholeRelay(node, team, acknowledged, asked) {
  const events = await node.events(team);
  const ofType = (type) => events.filter((event) => event.type === type);
  const posts = acknowledged.filter((post) => post.team === team);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));

  const fromUser = ofType('message.posted').filter(({ data }) => data.author === 'user');
  expect(fromUser.map(({ seq, chain, data }) => ({ team, id: seq, chain, text: data.text }))).toEqual(posts);
  expect(ofType('chain.ended').map(({ chain }) => chain)).toEqual(posts.map(({ chain }) => chain));

  for (const { chain, text } of posts) {
    const said = ofType('message.posted')
      .filter((event) => event.chain === chain)
      .map(({ data }) => data.text);
    const gaveUp = ofType('turn.ended').some(
      (event) => event.chain === chain && /restarted 3 times/.test(event.data.reason),
    );
    if (gaveUp) expect(new Set(said).size).toBe(said.length);
    else expect(said).toEqual([text, `@b a did ${text}`, `@c b did ${text}`, `c did ${text}`]);
  }
  expect(ofType('state.written').filter(({ data }) => data.version !== 1)).toEqual([]);

  // A step is asked for once more for each time that the log says its call was lost, and never after it was answered.
  const { id: stream } = await node.call('team.get', { team });
  const textOf = new Map(posts.map(({ chain, text }) => [chain, text]));
  const agentOf = new Map(ofType('turn.started').map(({ seq, data }) => [seq, data.agent]));
  const allowed = new Map();
  const steps = new Map();
  for (const { type, chain, data } of events) {
    if (type !== 'model.answered' && !(type === 'call.abandoned' && data.reason === 'lost')) continue;
    const step = `${textOf.get(chain)} ${agentOf.get(data.turn)} ${steps.get(data.turn) ?? 0}`;
    allowed.set(step, (allowed.get(step) ?? 0) + 1);
    if (type === 'model.answered') steps.set(data.turn, (steps.get(data.turn) ?? 0) + 1);
  }
  const made = count(
    asked.filter((request) => request.stream === stream && request.wakes[0].reason !== 'failed'),
    ({ wakes, agent, step }) => `${/#\S+/.exec(wakes[0].text)} ${agent} ${step}`,
  );
  expect([...made].filter(([step, times]) => times > (allowed.get(step) ?? 0))).toEqual([]);
  return { events, repeated: [...made.values()].filter((times) => times > 1).length };
}
