// Holds the logs to the promises, against what clients, the model and the tools saw. It shares no code with the rules.
import assert from 'node:assert/strict';
import { PROMISES as OF_ONE_TEAM } from '../../libs/team/src/testing/referee.ts';

const sum = (items, amount) => items.reduce((total, item) => total + (amount(item) ?? 0), 0);
const where = (log, { type, seq }) => `${type} at ${log.name} ${seq}`;
const none = (found) => assert(found.length === 0, found[0]);
const tagIn = (value) => /#\d+#/.exec(JSON.stringify(value) ?? '')?.[0];

function groups(items, keyOf) {
  const all = new Map();
  for (const item of items) all.set(keyOf(item), [...(all.get(keyOf(item)) ?? []), item]);
  return all;
}

/** The call that the log had open for this agent and thread when an outside call went out. */
function callBehind({ logs }, { stream, head, agent, thread }) {
  const log = logs.find(({ id }) => id === stream);
  const call = log.of('call.started').findLast(({ seq, data }) => {
    const turn = log.at(data.turn).data;
    return seq <= head && turn.agent === agent && turn.thread === thread;
  });
  const ending = log.endings.get(call?.seq);
  assert(call && !(ending?.seq <= head), `${agent} made a call that was not open at ${log.name} ${head}`);
  return { log, call, ending, name: where(log, call) };
}

/** Each tool call that a model made, with its result. */
function toolCalls(log) {
  const owed = new Map();
  return log.events.flatMap((event) => {
    const { type, data } = event;
    if (type === 'model.answered')
      owed.set(
        data.turn,
        data.parts.filter((part) => part.type === 'tool'),
      );
    return type === 'tool.finished' ? { ...owed.get(data.turn).shift(), finished: event } : [];
  });
}

/** By team tool: the event that it gives, and the field that holds the call's tag. */
const EFFECTS = {
  team_state_write: ['state.written', 'value'],
  task_create: ['task.created', 'subject'],
  team_chat_send: ['message.posted', 'text'],
  message_agent: ['delivery.queued', 'text'],
};

const PROMISES = {
  'nothing acknowledged is lost or doubled'({ logs, requests }) {
    const inputs = logs.flatMap((log) =>
      log.events.filter(({ actor, input }) => input && actor.startsWith('user:')).map((event) => ({ log, event })),
    );
    // A move takes the agent's old messages along.
    const byTag = groups(inputs, ({ event }) => event.type !== 'agent_move.requested' && tagIn(event.data));
    for (const { operation, tag, output, heads } of requests.filter(({ tag }) => tag)) {
      const found = byTag.get(tag) ?? [];
      assert(output ? found.length === 1 : found.length <= 1, `${operation} ${tag} is logged ${found.length} times`);
      const wasDurable = found.some(({ log, event }) => event.seq <= heads.get(log.id));
      assert(
        wasDurable === Boolean(output),
        `${operation} ${tag} was ${output ? 'not durable yet' : 'taken, and then refused'}`,
      );
      if (output?.chain) assert.equal(found[0].log.at(output.chain).cause, found[0].event.seq);
    }
    for (const [key, found] of groups(
      inputs,
      ({ log, event }) => event.input.request && `${log.name} ${event.input.request.key}`,
    ))
      assert(!key || found.length === 1, `${key} is logged twice`);
  },

  'nothing is published before it is durable': ({ leaks }) => none(leaks),

  'a stream has one writer'({ logs, trespasses, modelCalls, toolRuns }) {
    none(trespasses);
    for (const { events, name } of logs)
      assert(
        events.every(({ seq }, at) => seq === at + 1),
        `${name} has a gap`,
      );
    none(
      [...modelCalls, ...toolRuns]
        .filter(({ isOwner }) => !isOwner)
        .map(({ agent }) => `${agent} called out on a lost lease`),
    );
  },

  'a team tool takes effect once, in the commit of its input'({ teams }) {
    for (const log of teams) {
      for (const event of log.events)
        assert(event.input || event.commit < event.seq, `${where(log, event)} begins a commit`);
      for (const { name, arguments: args, finished } of toolCalls(log).filter(({ name }) => name in EFFECTS)) {
        const [[type, field], tag] = [EFFECTS[name], tagIn(args)];
        if (!tag) continue;
        const commits = log
          .of(type)
          .filter(({ data }) => tagIn(data[field]) === tag)
          .map(({ commit }) => commit);
        assert.deepEqual(commits, finished.data.status === 'ok' ? [finished.commit] : [], where(log, finished));
      }
    }
  },

  'an attempt is logged first, made once, and charged'(run) {
    const made = new Set();
    for (const outside of [...run.modelCalls, ...run.toolRuns]) {
      const { log, call, ending, name } = callBehind(run, outside);
      assert(!made.has(call), `${name} was made twice`);
      made.add(call);
      assert.notEqual(ending?.data.reason, 'unmade', `${name} was made, and the log says that it was not`);
      if (outside.cost && ending?.type === 'call.abandoned')
        assert(
          log.of('usage.assumed').some(({ cause }) => cause === ending.seq),
          `${name} was not charged`,
        );
    }
  },

  'no unsafe tool runs twice unless a person allows it'({ teams, toolRuns }) {
    const unsafe = toolRuns.filter(({ repeatable }) => !repeatable);
    for (const [key, runs] of groups(unsafe, ({ key }) => key)) assert(runs.length === 1, `${key} ran twice`);
    const allowed = teams.flatMap((log) =>
      log.of('approval.decided').flatMap(({ data }) => (data.decision === 'allow' ? log.at(data.approval).data : [])),
    );
    for (const [tag, runs] of groups(unsafe, ({ tag }) => tag)) {
      const warned = allowed.filter((gate) => gate.warning && gate.arguments.tag === tag);
      assert(runs.length <= 1 + warned.length, `${tag} was sent ${runs.length} times`);
    }
    for (const [tag, runs] of groups(
      toolRuns.filter(({ repeatable }) => repeatable),
      ({ tag }) => tag,
    ))
      assert(new Set(runs.map(({ key }) => key)).size === 1, `${tag} was repeated with another key`);
  },

  'a letter arrives once, in order, or is refused'({ logs }) {
    for (const from of logs) {
      for (const to of logs) {
        const sent = from
          .of('letter.sent')
          .filter(({ data }) => data.to.kind === to.kind && (to.kind === 'account' || data.to.name === to.name));
        const taken = sent.filter(
          ({ seq }) => from.endings.has(seq) && from.endings.get(seq).data.refused === undefined,
        );
        const received = to
          .of('letter.received')
          .filter(({ data }) => data.from === from.id)
          .map(({ data }) => data.id);
        assert.deepEqual(
          received,
          taken.map(({ seq }) => seq),
          `from ${from.name} to ${to.name}: ${received} for ${taken.map(({ seq }) => seq)}`,
        );
      }
    }
  },

  'a delivery arrives once, and wakes its sender once'({ teams }) {
    const posted = groups(
      teams.flatMap((log) => log.of('message.posted')),
      ({ data }) => data.text,
    );
    for (const log of teams) {
      for (const queued of log.of('delivery.queued')) {
        const ended = log.endings.get(queued.seq);
        const arrivals = posted.get(queued.data.text)?.length ?? 0;
        const wakes = log.of('wake.queued').filter(({ cause }) => cause === ended?.seq).length;
        const isHeard = ['answered', 'silent'].includes(ended?.data.status);
        assert(isHeard ? arrivals === 1 : arrivals <= 1, `${where(log, queued)} arrived ${arrivals} times`);
        assert(
          ended?.data.status === 'answered' ? wakes === 1 : wakes <= 1,
          `${where(log, queued)} woke ${wakes} times`,
        );
      }
    }
  },

  'every wait ends, once'({ logs, stalled }) {
    none(stalled);
    for (const log of logs) none([...log.open.values(), ...log.strays].map((event) => where(log, event)));
  },

  'a routine fires once for a slot, and a room keeps to its limit'({ teams }) {
    for (const log of teams) {
      const firings = log.of('routine.fired');
      for (const { time, data } of firings) assert(data.due <= time, `${data.name} fired early`);
      for (const [slot, fired] of groups(firings, ({ data }) => `${data.name} ${data.due}`))
        assert(fired.length === 1, slot);
      assert.equal(log.of('routine.finished').length, firings.length);
      const [{ data: room } = {}] = log.of('room.saved');
      for (const spoken of groups(log.of('room.spoke'), ({ chain }) => chain).values())
        assert(spoken.length <= room.messages, where(log, spoken.at(-1)));
    }
  },

  'the balance covers the bill, and the books agree'({ logs, teams, modelCalls }) {
    const account = logs.find(({ kind }) => kind === 'account');
    const total = (log, types, field) => sum(log.of(...types), ({ data }) => data[field]);
    const added = account ? total(account, ['balance.topped_up'], 'amount') : 0;
    if (added === 0) return;
    const charged = sum(teams, (log) => total(log, ['model.answered', 'usage.assumed'], 'cost'));
    const bill = sum(modelCalls, ({ cost }) => cost);
    assert(bill <= charged && charged <= added, `billed ${bill}, charged ${charged}, paid in ${added}`);
    assert.equal(total(account, ['allowance.settled'], 'spent'), charged);
    assert.equal(
      total(account, ['allowance.lent'], 'amount'),
      charged + total(account, ['allowance.settled'], 'returned'),
    );
  },

  'an agent is in exactly one team'({ teams, everyone }) {
    for (const agent of everyone) {
      const count = (log, type) => log.of(type).filter(({ data }) => data.name === agent).length;
      const homes = teams.filter(
        (log) => log.name !== 'quest' && count(log, 'member.added') > count(log, 'member.removed'),
      );
      assert(homes.length === 1, `${agent} is in [${homes.map(({ name }) => name)}]`);
    }
  },

  'read models equal a rebuild'({ readModels: { live, rebuilt } }) {
    for (const table of Object.keys(live)) {
      const odd = (these, others) => these[table].filter((row) => !others[table].includes(row));
      const [extra, missing] = [odd(live, rebuilt), odd(rebuilt, live)];
      assert(
        live[table].length === rebuilt[table].length && extra.length === 0,
        `${table} has ${extra[0]} for ${missing[0]}`,
      );
    }
  },

  'replay agrees': ({ replayFlaws }) => none(replayFlaws),

  'nothing fails but what was broken'({ errors, requests }) {
    none(errors);
    const odd = requests.filter(({ error }) => error && !['conflict', 'not_found', 'invalid'].includes(error.code));
    none(odd.map(({ operation, error }) => `${operation}: ${error.stack}`));
  },
};

for (const name of [
  'versions have no gaps',
  'every tool call gets one result, in order',
  'no call starts for a paused member',
  'no message wakes a member twice',
  'no reservation overdraws a budget of the team or of a member',
])
  PROMISES[name] = ({ teams }) => teams.forEach(({ events }) => OF_ONE_TEAM[name](events));

/** The promises that the run broke, each with its first instance. */
export function check(run) {
  const teams = run.logs.filter(({ kind }) => kind === 'team');
  return Object.entries(PROMISES).flatMap(([promise, holds]) => {
    try {
      holds({ ...run, teams });
      return [];
    } catch (error) {
      return { promise, detail: error.code === 'ERR_ASSERTION' ? error.message : error.stack };
    }
  });
}
