import assert from 'node:assert/strict';
import type { Budget } from '../budgets/settings.js';
import type { TeamEvent } from '../events.js';
import type { Edge, Settings } from '../roster/events.js';

type Check = (log: TeamEvent[]) => void;

/** Each promise is checked from the events alone, with none of the rules' code. Names are taken to be in lower case. */
export const PROMISES: Record<string, Check> = {
  'no wake without an edge or an ask'(log) {
    let edges: Edge[] | null = null;
    const open = new Map<number, string>();
    const ever = new Set<string>();
    for (const { type, data, chain, seq } of log) {
      if (type === 'team.created') edges = null;
      if (type === 'edges.changed') edges = data.edges;
      if (type === 'ask.opened') ever.add(open.set(seq, `${chain} ${data.from} ${data.to}`).get(seq) ?? '');
      if (type === 'ask.closed') assert(open.delete(data.ask));
      if (type === 'wake.queued' && data.reason !== 'output_due') {
        assert(ever.has(`${chain} ${data.agent} ${data.from}`) || ever.has(`${chain} ${data.from} ${data.agent}`));
      }
      if (type !== 'mention.recorded' || data.depth === undefined || data.from === 'user') continue;
      assert.notEqual(data.from, data.to);
      if (data.outcome === 'reply') assert([...open.values()].includes(`${chain} ${data.to} ${data.from}`));
      else assert(edges?.some(({ from, to }) => from === data.from && to === data.to) ?? true);
    }
  },

  'depth, the per-turn limit and cooldowns hold'(log) {
    const turns = new Map<string, { depth: number; asked: Set<string> }>();
    const quietUntil = new Map<string, number>();
    const ids = new Map<string, number>();
    const pairs = new Map<number, string>();
    for (const [{ type, data, time, seq }, { limits }] of withSettings(log)) {
      const wake = (pair = '') => {
        assert(time >= (quietUntil.get(pair) ?? 0), `cooldown at ${seq}`);
        quietUntil.set(pair, time + limits.cooldown);
      };
      if (type === 'member.added') ids.set(data.name, seq);
      if (type === 'turn.started') turns.set(`${data.agent} ${data.thread}`, { depth: data.depth, asked: new Set() });
      if (type === 'cooldown.ended') wake(pairs.get(data.wakes[0] ?? 0));
      if (type !== 'mention.recorded' || data.from === 'user' || !['woken', 'deferred'].includes(data.outcome))
        continue;
      const turn = turns.get(`${data.from} ${data.thread}`);
      assert(turn && data.depth === turn.depth + 1 && data.depth <= limits.depth, `depth at ${seq}`);
      const recipient = String(ids.get(data.to));
      assert(turn.asked.has(recipient) || turn.asked.add(recipient).size <= limits.mentions, `mentions at ${seq}`);
      pairs.set(seq, `${ids.get(data.from)} ${recipient} ${data.thread}`);
      if (data.outcome === 'woken') wake(pairs.get(seq));
    }
  },

  'each wake is served or cancelled once, within the turns of its chain'(log) {
    const wakes = new Map<number, { agent: string; direct?: boolean; deferred?: boolean }>();
    const counted = new Map<number | null, number>();
    const busy = new Set<string>();
    for (const [{ type, data, chain, seq }, { limits }] of withSettings(log)) {
      if (type === 'wake.queued') wakes.set(seq, { agent: data.agent });
      if (type === 'mention.recorded' && data.depth !== undefined) {
        wakes.set(seq, { agent: data.to, direct: data.from === 'user', deferred: data.outcome === 'deferred' });
      }
      if (type === 'cooldown.ended') for (const id of data.wakes) wakes.set(id, { agent: data.to });
      if (type === 'turn.ended') assert(busy.delete(`${data.agent} ${data.thread}`));
      if (type === 'turn.started') {
        assert(!busy.has(`${data.agent} ${data.thread}`));
        busy.add(`${data.agent} ${data.thread}`);
        assert(data.wakes.every((id) => wakes.get(id)?.agent === data.agent && !wakes.get(id)?.deferred));
        if (!data.wakes.some((id) => wakes.get(id)?.direct)) assert(raise(counted, chain, 1) <= limits.chain_turns);
      }
      if (type === 'turn.started' || type === 'wakes.cancelled') for (const id of data.wakes) assert(wakes.delete(id));
    }
    assert.equal(wakes.size + busy.size, 0);
  },

  'no message wakes a member twice'(log) {
    const heard = new Map<string, number>();
    for (const { type, data, seq } of log) {
      const hear = (agent: string, id: number) => assert.equal(raise(heard, `${agent} ${id}`, 1), 1, `at ${seq}`);
      if (type === 'mention.recorded' && data.depth !== undefined) hear(data.to, data.message);
      if (type === 'wake.queued') for (const id of data.messages ?? []) hear(data.agent, id);
    }
  },

  'no call starts for a paused member'(log) {
    const paused = new Set<string | undefined>();
    const agents = new Map<number, string>();
    for (const { type, data, seq } of log) {
      if (type === 'team.created') paused.clear();
      if (type === 'work.paused') paused.add(data.agent);
      if (type === 'work.resumed') paused.delete(data.agent);
      if (type === 'member.removed') paused.delete(data.name);
      if (type === 'turn.started') agents.set(seq, data.agent);
      if (type === 'call.started') assert(!paused.has(undefined) && !paused.has(agents.get(data.turn)));
    }
  },

  'a task has one owner, who is a member'(log) {
    const tasks = new Map<number, { owner?: string | null; open: boolean }>();
    for (const { type, data } of log) {
      if (type === 'team.created') tasks.clear();
      if (type === 'task.created') {
        assert.equal(data.task, tasks.size + 1);
        tasks.set(data.task, { owner: data.owner, open: true });
      }
      if (type === 'task.claimed') {
        const task = tasks.get(data.task);
        assert(task?.open && (task.owner ?? data.agent) === data.agent);
        task.owner = data.agent;
      }
      if (type === 'task.updated') {
        // Nobody in these stories hands a task over.
        assert(data.owner === null || data.owner === tasks.get(data.task)?.owner);
        tasks.set(data.task, { owner: data.owner, open: ['pending', 'in_progress'].includes(data.status) });
      }
      if (type !== 'member.removed') continue;
      for (const task of [...tasks.values()].filter(({ owner }) => owner === data.name)) {
        assert(!task.open);
        task.owner = null;
      }
    }
  },

  'versions have no gaps'(log) {
    const versions = new Map<string, number>();
    for (const { type, data } of log) {
      if (type === 'team.created') versions.clear();
      if (type === 'state.written') assert.equal(data.version, raise(versions, `${data.thread} ${data.key}`, 1));
    }
  },

  'every tool call gets one result, in order'(log) {
    const owed = new Map<number, string[]>();
    const summaries = new Set<number>();
    for (const { type, data, seq } of log) {
      if (type === 'call.started' && data.kind === 'compaction') summaries.add(seq);
      if ((type === 'call.started' && data.tool === undefined) || type === 'turn.ended') {
        assert.deepEqual(owed.get(data.turn) ?? [], []);
      }
      if (type === 'model.answered' && !summaries.has(data.call)) {
        owed.set(
          data.turn,
          data.parts.flatMap((part) => (part.type === 'tool' ? [part.name] : [])),
        );
      }
      if (type === 'tool.finished') assert.equal(owed.get(data.turn)?.shift(), data.tool);
    }
  },

  'no reservation overdraws a budget of the team or of a member'(log) {
    const spent = new Map<string, number>();
    const open = new Map<number, { owner: number; tokens: number; usd: number }>();
    const members = new Map<string, { id: number; budget?: Budget }>();
    const agents = new Map<number, string>();
    let born = 0;
    for (const [{ type, data, time, seq }, settings] of withSettings(log)) {
      const date = new Date(time).toISOString();
      const periods = { daily: date.slice(0, 10), monthly: date.slice(0, 7), total: born };
      const memberIn = (turn: number) => members.get(agents.get(turn) ?? '') ?? assert.fail(`no member at ${seq}`);
      const charge = (turn: number, tokens: number, usd = 0) => {
        for (const owner of [0, memberIn(turn).id])
          for (const period of Object.values(periods))
            for (const [unit, by] of Object.entries({ tokens, usd })) raise(spent, `${owner} ${period} ${unit}`, by);
      };
      if (type === 'team.created') born = seq;
      if (type === 'member.added') members.set(data.name, { id: seq, budget: data.budget });
      if (type === 'member.changed') Object.assign(members.get(data.name) ?? {}, { budget: data.budget });
      if (type === 'turn.started') agents.set(seq, data.agent);
      if (type === 'usage.assumed') charge(data.turn, data.tokens, data.cost);
      if (type === 'tool.charged') charge(data.turn, data.usage ? data.usage.input + data.usage.output : 0, data.cost);
      if (type === 'model.answered' && !data.scripted) {
        charge(data.turn, data.usage.input + data.usage.output, data.cost);
        assert((data.cost ?? 0) <= (open.get(data.call)?.usd ?? 0), `more than was reserved at ${seq}`);
      }
      if (type === 'model.answered' || type === 'call.failed' || type === 'call.abandoned' || type === 'tool.returned')
        open.delete(data.call);
      if (type !== 'call.started') continue;
      const member = memberIn(data.turn);
      const call = { owner: member.id, tokens: data.reserved ?? 0, usd: data.cost ?? 0 };
      open.set(seq, call);
      for (const { id, budget = {} } of [{ id: 0, budget: settings }, member]) {
        for (const [name, period] of Object.entries(periods)) {
          for (const unit of ['tokens', 'usd'] as const) {
            const most = (budget[`${name}_${unit}` as keyof Budget] ?? Infinity) * (unit === 'usd' ? 1e6 : 1);
            const held = [...open.values()].filter(({ owner }) => id === 0 || owner === id).map((one) => one[unit]);
            const all = held.reduce((a, b) => a + b, spent.get(`${id} ${period} ${unit}`) ?? 0);
            assert(call[unit] === 0 || all <= most, `${name}_${unit} at ${seq}`);
          }
        }
      }
    }
  },

  "the causes of a chain's events lead to its message"(log) {
    for (const { type, seq, chain, cause } of log) {
      if (chain === null) continue;
      const earlier = log[(cause ?? 0) - 1];
      assert(earlier && earlier.seq < seq, `${type} at ${seq} has no cause`);
      if (earlier.seq === chain - 1) assert.equal(earlier.type, 'message.received');
      else assert.equal(earlier.chain, chain, `${type} at ${seq} is caused by ${earlier.type}`);
    }
  },
};

function raise<Key>(counts: Map<Key, number>, key: Key, by: number): number {
  return counts.set(key, (counts.get(key) ?? 0) + by).get(key) ?? 0;
}

function* withSettings(log: TeamEvent[]): Generator<[TeamEvent, Settings]> {
  let settings: Settings | undefined;
  for (const event of log) {
    if (event.type === 'team.configured') settings = event.data;
    if (settings) yield [event, settings];
  }
}
