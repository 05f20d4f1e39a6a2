import type { LogEvent } from '#lib/rules';
import type { Outcome, TeamEvents } from '#lib/team';
import { creditSentences } from './sentences/credit.js';
import { botSentences } from './sentences/bots.js';
import { helperSentences } from './sentences/helpers.js';
import { routineSentences } from './sentences/routines.js';
import { roomSentences } from './sentences/rooms.js';
import { deliverySentences } from './sentences/deliveries.js';
import { peerSentences } from './sentences/peers.js';
import { missionSentences } from './sentences/missions.js';
import { screenSentences } from './sentences/screens.js';
import {
  action,
  aside,
  because,
  count,
  cut,
  doer,
  inThread,
  lasting,
  LONGEST_QUOTE,
  MUSTER,
  quote,
  speech,
  stateKey,
  trouble,
  value,
  type Sentence,
  type Sentences,
} from './sentences/phrases.js';

export { count, lasting, type Sentence };

const NOT_WOKEN: Record<Exclude<Outcome, 'woken' | 'reply' | 'deferred'>, string> = {
  unknown: 'no such member',
  self: 'that is itself',
  no_edge: 'no edge',
  over_limit: 'too many mentions in one turn',
  too_deep: 'too deep',
  queue_full: 'its queue is full',
};

const HOLDS = { parked: 'is parked', retry: 'waits to try the model again', budget: 'waits for budget' };

const SENTENCES: Sentences = {
  ...creditSentences,
  ...botSentences,
  ...helperSentences,
  ...routineSentences,
  ...roomSentences,
  ...deliverySentences,
  ...peerSentences,
  ...missionSentences,
  ...screenSentences,
  'team.applied': () => aside('applied a team file'),
  'team.created': ({ name }) => action(`created the team ${name}`),
  'team.configured': ({ model, entry }) =>
    action(`configured the team (model ${model ?? 'default'}${entry ? `, entry ${entry}` : ''})`),
  'team_delete.requested': () => aside('asked to delete the team'),
  'team.deleted': ({ name }) => trouble(`deleted the team ${name}`),
  'team.forked': ({ name, from, at }) => action(`forked ${from} at event ${at} as ${name}, paused`),
  'team.erased': ({ name, events, hash }) =>
    trouble(`erased the log of ${name}: ${count(events, 'event')}, last hash ${hash}`),
  'member.added': ({ name }) => action(`added ${name}`),
  'member.changed': ({ name }) => action(`changed ${name}`),
  'member.removed': ({ name }) => action(`removed ${name}`),
  'edges.changed': ({ edges }) =>
    action(
      edges
        ? `set the edges: ${cut(edges.map(({ from, to }) => `${from} → ${to}`).join(', '), 500) || 'none'}`
        : 'let everyone wake everyone',
    ),
  'work.paused': ({ agent }) => action(`paused ${agent ?? 'the team'}`),
  'work.resumed': ({ agent }) => action(`resumed ${agent ?? 'the team'}`),
  'work.stopped': ({ agent }) => trouble(`stopped ${agent ?? 'the team'}`),

  'message.received': ({ thread }) => aside(`sent a message${inThread(thread)}`),
  'message.posted': ({ author, text, thread, turn, notice, scripted }) =>
    notice
      ? trouble(`gave notice${because(text)}`, MUSTER)
      : speech(
          `said${turn === undefined ? inThread(thread) : ''}${scripted ? ' (scripted)' : ''} ${quote(text, LONGEST_QUOTE)}`,
          turn === undefined ? undefined : author,
        ),
  'mention.recorded'({ from, to, outcome, until }, { time }) {
    const who = doer(from);
    if (outcome === 'woken') return action(`woke ${to}`, who);
    if (outcome === 'reply') return action(`woke ${to} with a reply`, who);
    if (outcome === 'deferred') return trouble(`will wake ${to} in ${lasting(time, until ?? time)}: cooldown`, who);
    return trouble(`did not wake ${to}: ${NOT_WOKEN[outcome]}`, who);
  },
  'cooldown.ended': ({ from, to }) => action(`woke ${to} as the cooldown ended`, from),
  'wake.queued': ({ agent, reason, from }) =>
    action(
      reason === 'answer'
        ? `was woken by the answer of ${from}`
        : `was woken${from ? ` about ${from}` : ''}: ${reason.replaceAll('_', ' ')}`,
      agent,
    ),
  'wakes.cancelled': ({ agent, wakes, reason }) =>
    trouble(`lost ${count(wakes.length, 'wake')}${because(reason)}`, agent),

  'chain.started': ({ thread }, { seq }) => aside(`began chain ${seq}${inThread(thread)}`),
  'chain_stop.requested': ({ chain }) => trouble(`stopped chain ${chain}`),
  'output.accepted': (output) => action(`gave the result ${value(output.value)}`),
  'chain.ended'({ status, reason, usage }, { chain }) {
    const tokens = usage.input_tokens + usage.cached_tokens + usage.output_tokens;
    const cost = usage.cost > 0 ? `, $${(usage.cost / 1e6).toFixed(4)}` : '';
    const what = `ended chain ${chain} as ${status} (${count(usage.turns, 'turn')}, ${count(tokens, 'token')}${cost})`;
    return (status === 'settled' ? action : trouble)(what + because(reason), MUSTER);
  },

  'ask.opened': ({ from, to, ack_required }) =>
    aside(`awaits an answer${ack_required ? ' and an ACK' : ''} from ${to}`, from),
  'ask.closed': ({ ask, outcome }) => aside(`closed ask ${ask} as ${outcome}`, MUSTER),
  'ack.sent': ({ message, restatement, to }) => speech(`acknowledged message ${message}: ${quote(restatement)}`, to),
  'ack.verified': ({ message, correction, from }) =>
    correction === undefined
      ? action(`confirmed the ACK of message ${message}`, from)
      : trouble(`corrected the ACK of message ${message}: ${quote(correction)}`, from),
  'ack.reminded': ({ message, owed }) => action(`asked again for the ${owed} of message ${message}`, MUSTER),
  'ack.missed': ({ message, owed }) => trouble(`never got the ${owed} of message ${message}`, MUSTER),

  'turn.started': ({ agent, depth }) => aside(`began a turn at depth ${depth}`, agent),
  'turn.held': ({ reason, until }, { time }) =>
    trouble(HOLDS[reason] + (reason === 'retry' && until ? ` in ${lasting(time, until)}` : '')),
  'turn.resumed': () => aside('went on with its turn'),
  'turn.corrected': ({ text }) => trouble(`had its closing text sent back${because(text)}`),
  'turn.ended'({ agent, outcome, reason }) {
    if (outcome === 'answered') return aside('ended its turn', agent);
    if (outcome === 'silent') return action('ended its turn in silence', agent);
    return trouble(`ended its turn as ${outcome}${because(reason)}`, agent);
  },

  'call.started': ({ kind, model, tool, attempt }) =>
    (tool === undefined ? aside : action)(
      (kind === 'remote' ? 'was offered its turn' : `called ${tool ?? model ?? 'the default model'}`) +
        (kind === 'compaction' ? ' for a summary' : '') +
        (attempt > 1 ? `, attempt ${attempt}` : ''),
    ),
  'model.answered'({ agent, model, parts, usage }) {
    const tools = parts.flatMap((part) => (part.type === 'tool' ? part.name : []));
    if (model === 'remote') return aside(`answered through its program${because(tools.join(', '))}`, agent);
    const tokens = count(usage.input + usage.cached + usage.output, 'token');
    return aside(`got an answer from ${model} (${tokens})${because(tools.join(', '))}`, agent);
  },
  'call.failed': ({ kind, message }) =>
    kind === 'under_reserved' ? aside('needed a larger reservation') : trouble(`had a call fail${because(message)}`),
  'call.abandoned': ({ call, reason }) => trouble(`gave up call ${call}: ${reason}`),
  'calls.lost': () => trouble('restarted while calls were open'),
  'calls.returned': ({ turns }) => aside(`handed back ${count(turns.length, 'call')} that it never made`),
  'usage.assumed': ({ agent, tokens }) => aside(`was charged ${count(tokens, 'token')} that it may have spent`, agent),
  'fallback.chosen': ({ model }) => trouble(`fell back on ${model}`),
  'tool.returned': ({ status, result }) =>
    status === 'ok' ? action(`got back ${quote(result)}`) : aside(`got no result (${status})`),
  'tool.finished': ({ tool, status, result }) =>
    status === 'ok' ? aside(`finished ${tool}`) : trouble(`did not finish ${tool} (${status})${because(result)}`),
  'prompt.changed': ({ agent }) => aside('has a new system prompt or new tools', agent),
  'transcript.compacted': ({ agent }) => action(`had its transcript summarised`, agent),
  'memory.written': ({ agent, name, text }) => action(text ? `noted ${name}: ${quote(text)}` : `forgot ${name}`, agent),

  'state_write.requested': ({ key }) => aside(`asked to write ${key}`),
  'state_delete.requested': ({ key }) => aside(`asked to delete ${key}`),
  'state.written': (data) => action(`wrote ${stateKey(data)} v${data.version} = ${value(data.value)}`, doer(data.by)),
  'state.deleted': (data) => action(`deleted ${stateKey(data)}`, doer(data.by)),
  'state.shown': ({ agent, key, version }) => aside(`saw ${key} v${version}`, agent),

  'task_create.requested': () => aside('asked for a new task'),
  'task_update.requested': ({ id }) => aside(`asked to change task ${id}`),
  'task.created': ({ task, subject, owner, by }) =>
    action(`created task ${task} ${quote(subject)}${owner ? ` for ${owner}` : ''}`, doer(by)),
  'task.claimed': ({ task, agent }) => action(`claimed task ${task}`, agent),
  'task.updated': ({ task, subject, status, owner, by }) =>
    action(
      `left task ${task} ${quote(subject)} ${status.replace('_', ' ')}${owner ? `, with ${owner}` : ''}`,
      doer(by),
    ),

  'approval.requested': (gate) => trouble(`needs approval for ${gate.tool} ${value(gate.arguments)}`, gate.agent),
  'approval.answered': ({ approval }) => aside(`answered approval ${approval}`),
  'approval.decided': ({ approval, decision, by, reason, arguments: edited }) =>
    decision === 'allow'
      ? action(`allowed approval ${approval}${edited ? ` as ${value(edited)}` : ''}${because(reason)}`, nameOf(by))
      : trouble(`denied approval ${approval}${because(reason)}`, nameOf(by)),
  'attention.requested': ({ text }) => trouble(`called for a person${because(text)}`, MUSTER),
  'attention.cleared': () => aside('no longer needs a person', MUSTER),
  'attention.dismissed': () => action('dismissed the calls for a person'),

  'turn_take.requested': ({ agent }) => aside('asked for a turn', agent),
  'call_claim.requested': ({ call }) => aside(`had a service ask for call ${call}`),
  'call.taken': ({ call, kind }) => action(kind === 'remote' ? 'took its turn' : `had a service take call ${call}`),
  'heartbeat.received': () => aside('gave a sign of life'),
  'lease.extended': ({ until }, { time }) => aside(`keeps its lease for ${lasting(time, until)}`),
  'letter.sent': ({ to, body }) => aside(`wrote to the ${to.kind}: ${value(body)}`),
  'letter.declined': ({ id, reason }) => aside(`declined letter ${id} of another stream${because(reason)}`),
  'letter.delivered': ({ letter, refused }) =>
    refused ? trouble(`had letter ${letter} refused${because(refused)}`) : aside(`delivered letter ${letter}`),
  'errand.started': ({ job }) => aside(`began the errand ${job}`, MUSTER),
  'errand.returned': ({ errand, status, result }) =>
    status === 'ok' ? aside(`finished errand ${errand}`) : trouble(`failed errand ${errand}${because(result)}`),
  'errand.abandoned': ({ errand, reason }) => trouble(`gave up errand ${errand} (${reason})`, MUSTER),
  'deadline.passed': (_, { cause }) => aside(`reached the deadline that event ${cause} set`),
};

/** An agent goes by its name. A person keeps the `user:`, so that one cannot pass for the other. */
export function nameOf(actor: string): string {
  return actor.replace(/^agent:/, '');
}

/** A type that has no sentence of its own still reads as one: `routine fired: name "daily"`. */
export function sentenceFor(event: LogEvent): Sentence {
  const write = Object.hasOwn(SENTENCES, event.type) && SENTENCES[event.type as keyof TeamEvents];
  if (write) return write(event.data as never, event);
  const fields = Object.entries(event.data ?? {}).filter(([, field]) => field !== undefined);
  const facts = fields.map(([key, field]) => `${key} ${value(field)}`).join(', ');
  return action(`recorded ${event.type.replace(/[._]/g, ' ')}${because(facts)}`);
}
