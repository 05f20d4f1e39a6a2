import type { JsonObject } from '#lib/json';
import type { Letter } from '#lib/rules';
import { isSameRate } from '../budgets/rates.js';
import type { Budget } from '../budgets/settings.js';
import type { Call } from '../calls/events.js';
import { teamRules } from '../decide.js';
import { DAY } from '../roster/limits.js';
import type { Turn } from '../turns/events.js';
import { after, agent, crew, HOUR, MINUTE, person, request, restart, SECOND, send, tool } from './cast.js';
import type { Happening, Story } from './story.js';

const NAMES = ['ann', 'bob', 'cy', '리서처', '__proto__'];
const THREADS = ['main', 'main', 'main', 't1', 't2'];
const KEYS = ['k', '__proto__'];

/** Draws every choice of one move from a list of numbers, which fast-check can shrink. */
export class Dice {
  private next = 0;
  constructor(private readonly rolls: number[]) {}

  pick<T>(options: readonly T[]): T {
    const roll = (this.rolls[this.next % this.rolls.length] ?? 0) + Math.floor(this.next / this.rolls.length);
    this.next++;
    return options[roll % options.length] as T;
  }

  oneIn(n: number): boolean {
    return this.pick([...Array(n).keys()]) === n - 1;
  }
}

const RATE = { input: 1.1, output: 4, max_output: 100 };
const SPARE_RATE = { input: 0.3, output: 0.3, max_output: 400 };

function anyBudget(dice: Dice): Budget {
  const money = [{ daily_usd: 0.1 }, { monthly_usd: 0.2 }, { total_usd: 0.15 }, { daily_usd: 0 }];
  return dice.oneIn(4) ? dice.pick<Budget>([...money, { monthly_tokens: 200_000 }, { total_tokens: 100_000 }]) : {};
}

export function anyTeam(dice: Dice, name = 'crew'): Happening {
  const names = NAMES.filter((_, index) => !dice.oneIn(index === 0 ? 9 : 5));
  const pairs = names.flatMap((from) => names.filter((to) => to !== from).map((to) => `${from}>${to}`));
  return crew({
    name,
    agents: names.map((name) => ({
      name,
      tools: ['ops'],
      approve: dice.oneIn(6) ? ['team_chat_send'] : [],
      remote: dice.oneIn(7),
      budget: dice.oneIn(3) ? anyBudget(dice) : undefined,
    })),
    edges: dice.oneIn(2) ? pairs.filter(() => !dice.oneIn(3)) : undefined,
    limits: {
      mentions: dice.pick([3, 1, 2]),
      depth: dice.pick([3, 2, 5]),
      cooldown: dice.pick([MINUTE, 0, SECOND]),
      chain_turns: dice.pick([25, 3, 8]),
      steps: dice.pick([6, 3]),
      conversations: dice.pick([8, 1, 2]),
      retries: dice.pick([1, 0]),
    },
    caps: { queued_wakes: dice.pick([1000, 1000, 2]) },
    daily_tokens: dice.pick([10_000_000, 150_000, 70_000]),
    model: dice.oneIn(8) ? 'scripted' : undefined,
    fallback: dice.pick([undefined, 'test/spare']),
    ...anyBudget(dice),
  });
}

function anyText(dice: Dice): string {
  const names = Array.from({ length: dice.pick([0, 1, 1, 1, 2, 4]) }, () =>
    dice.pick([...NAMES, ...NAMES, 'user', 'all']),
  );
  return `${names.map((name) => `@${name} `).join('')}${dice.pick(['look', 'why?', '42'])}`;
}

function anyTool(dice: Dice, { chain, member }: Turn, prepaid?: true) {
  const asks = [...chain.asks].filter(({ from, to }) => from === member || to === member);
  const ask = dice.pick(asks) as (typeof asks)[number] | undefined;
  const message = ask?.message ?? 1;
  const wishes = (): JsonObject => ({
    response_required: dice.oneIn(3),
    ack_required: dice.oneIn(3),
    end_turn: dice.oneIn(2),
  });
  const ack = () =>
    ask?.to === member
      ? tool('ack_send', { message, restatement: 'I will look into it' })
      : tool('ack_verify', { message, correction: dice.pick(['', 'not quite']) });
  const hand = () => send(`@${dice.pick(NAMES)} over to you`, wishes());
  const price = () => (dice.oneIn(2) ? { price: dice.pick([300, 30_000]), prepaid } : {});
  const id = () => dice.pick([1, 2, 3]);
  if (ask?.ack && dice.oneIn(2)) return ack();
  return dice.pick([
    hand,
    hand,
    hand,
    ack,
    () => send(anyText(dice), wishes()),
    () => send(`@${ask?.from.name} ${anyText(dice)}`, { in_reply_to: message, ...wishes() }),
    () => tool('team_state_read', { key: dice.pick(KEYS) }),
    () => tool('team_state_write', { key: dice.pick(KEYS), value: id(), scope: dice.pick(['team', 'thread']) }),
    () => tool('team_state_delete', { key: dice.pick(KEYS) }),
    () => tool('task_create', { subject: 'work', owner: dice.pick(['', ...NAMES]) }),
    () => tool('task_claim', dice.oneIn(2) ? {} : { id: id() }),
    () => tool('task_update', { id: id(), status: dice.pick(['completed', 'pending']), add_blocked_by: [id()] }),
    () => tool('memory_write', { name: 'note', text: dice.pick(['', 'remember']) }),
    () => tool('deploy', {}, { gated: dice.oneIn(2), repeatable: dice.oneIn(2) }),
    () => tool('deploy', {}, price()),
    () => tool('deploy', {}, { service: 2, gated: dice.oneIn(2), repeatable: dice.oneIn(2), ...price() }),
    () => tool(dice.pick(['nothing', 'task_create'])),
  ])();
}

/** Another program takes the call, keeps it, ends it or dies. */
function anyProgram(dice: Dice, turn: Turn, { id: call, kind, lease }: Call, prepaid?: true): Happening {
  const [agent, held] = [turn.member.name, { turn: turn.id, call, lease }];
  if (lease === undefined)
    return kind === 'remote' ? request('turn_take.requested', { agent }) : request('call_claim.requested', held);
  if (dice.oneIn(6)) return after(30 * SECOND);
  if (dice.oneIn(5))
    return request('heartbeat.received', { turn: turn.id, lease, agent: kind === 'remote' ? agent : undefined });
  if (kind === 'service')
    return request('tool.returned', { ...held, status: dice.pick(['ok', 'error']), result: 'result' });
  const parts = [dice.oneIn(2) ? anyTool(dice, turn, prepaid) : { type: 'text' as const, text: anyText(dice) }];
  return request('model.answered', {
    ...held,
    agent,
    parts,
    model: 'remote',
    usage: { input: 0, cached: 0, output: 0 },
    cost: 0,
    request: '',
  });
}

/** An agent ends one of the open calls, as a real one does: it never spends more than was reserved. */
function anyResult(dice: Dice, { team, prepaid: hasBalance }: Story): Happening {
  const prepaid = hasBalance || undefined;
  const turn = dice.pick([...team.turns.values()].filter(({ call }) => call)) as Turn | undefined;
  if (!turn?.call) return person.says(anyText(dice), { thread: dice.pick(THREADS) });
  const { kind, reserved, model } = turn.call;
  if (kind === 'remote' || kind === 'service') return anyProgram(dice, turn, turn.call, prepaid);
  const it = agent(turn.member.name, turn.chain.thread);
  if (kind === 'tool') return it.gets('result', dice.pick(['ok', 'ok', 'error', 'unknown']));
  const scripted = model === 'scripted' || undefined;
  const size = turn.needs || dice.pick([500, 500, 500, 500, 500, 20_000, 20_000, 80_000]);
  const rate = model === 'test/spare' ? SPARE_RATE : RATE;
  const isCovered = size <= reserved && isSameRate(rate, turn.call.rate) && (turn.call.prepaid || !prepaid);
  if (!scripted && !isCovered) return it.needs(size, { rate, prepaid });
  const ofCall = { turn: turn.id, call: turn.call.id };
  if (turn.call.unmade || dice.oneIn(29)) return request(turn.call.unmade ? 'call.admitted' : 'call.queued', ofCall);
  if (dice.oneIn(9)) return it.fails(dice.pick(['retryable', 'retryable', 'fatal', 'context_full']));
  const more = {
    usage: { input: size, cached: 0, output: 0 },
    cost: scripted ? undefined : Math.floor(size * rate.input),
    scripted,
  };
  if (dice.oneIn(2)) {
    const parts = Array.from({ length: dice.pick([1, 1, 2, 3]) }, () => anyTool(dice, turn, prepaid));
    return it.says('', { ...more, parts });
  }
  return it.says(dice.pick([anyText(dice), anyText(dice), '42', '']), {
    ...more,
    cut_off: dice.oneIn(20) || undefined,
  });
}

/** Only a story with an account has anyone to carry a letter to, and that carries the statements itself. */
const isLost = ({ body }: Letter): boolean => (body as { type: string }).type !== 'credit_statement';

export function anyMove(dice: Dice, story: Story, name?: string): Happening {
  if (!dice.oneIn(3)) return anyResult(dice, story);
  const { gates, chains, turns, born } = story.team;
  if (born === 0) return anyTeam(dice, name);
  const someone = () => dice.pick([undefined, ...NAMES]);
  const says = () => {
    const output_schema = dice.oneIn(4) ? { type: 'number' } : undefined;
    return person.says(anyText(dice), { thread: dice.pick(THREADS), output_schema });
  };
  const decides = () =>
    request('approval.answered', {
      approval: dice.pick([...gates.keys()]),
      decision: dice.pick(['allow', 'deny']),
      always: dice.oneIn(3),
    });
  const open = [...turns.values()].filter(({ call }) => call).map(({ id }) => id);
  const shutsDown: Happening = () => story.when(request('calls.returned', { turns: open }), restart);
  const rare = [
    () => person.stops(someone()),
    () => person.stops(dice.pick(NAMES)),
    () => request('chain_stop.requested', { chain: dice.pick([...chains.keys()]) }),
    () => request(dice.oneIn(4) ? 'team_delete.requested' : 'attention.dismissed', {}),
    () => after(dice.pick([HOUR, DAY, 8 * DAY])),
  ];
  return dice.pick([
    ...[says, says, says, decides, decides, ...[0, 1].map(() => () => dice.pick(rare)())],
    () => after(dice.pick([SECOND, 30 * SECOND, MINUTE])),
    () => after(MINUTE),
    () => dice.pick([restart, shutsDown]),
    () => anyTeam(dice, name),
    () => person.pauses(someone()),
    () => person.resumes(someone()),
    () => person.resumes(),
    () => request('letter.delivered', { letter: story.team.mail.outbox.find(isLost)?.id ?? 0 }),
    () => request('state_write.requested', { key: dice.pick(KEYS), value: null }),
    () => request('task_update.requested', { id: dice.pick([1, 2]), status: dice.pick(['pending', 'completed']) }),
  ])();
}

/** People resume everything and leave. The agents go on as wildly as before, until the rules have ended every chain. */
export function playOut(story: Story, dice: Dice): void {
  const { team } = story;
  if (team.born === 0) return;
  story.when(person.resumes(), ...[...team.members.keys()].map((name) => person.resumes(name)));
  for (let moves = 0; team.chains.size > 0; moves++) {
    const due = teamRules.deadline(team);
    if (!due || moves > 20_000) throw new Error(`Chain ${[...team.chains.keys()].join(', ')} does not end.`);
    const hasCalls = [...team.turns.values()].some(({ call }) => call);
    story.when(hasCalls ? anyResult(dice, story) : after(Math.max(0, due.at - story.now)));
  }
}
