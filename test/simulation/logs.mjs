// How the checker reads a log: from the stored text, with none of Muster's code.
import { uncompressSync } from 'snappy';

/** `commit` is the position of the first event that was stored together with this one. */
export function eventsIn({ first_seq: commit, events }) {
  return uncompressSync(events)
    .toString()
    .split('\n')
    .map((line) => {
      const [seq, type, time, cause, actor, chain, data, input] = JSON.parse(line);
      return { seq, type, time, cause, actor, chain, data, input, commit };
    });
}

/** By the event that begins a wait: what ends it, as `type` and the field that points back. */
const ENDINGS = {
  'turn.started': { 'turn.ended': 'turn' },
  'call.started': {
    'model.answered': 'call',
    'call.failed': 'call',
    'call.abandoned': 'call',
    'tool.returned': 'call',
  },
  'errand.started': { 'errand.returned': 'errand', 'errand.abandoned': 'errand' },
  'letter.sent': { 'letter.delivered': 'letter' },
  'delivery.queued': { 'delivery.ended': 'delivery' },
};
const POINTERS = Object.assign({}, ...Object.values(ENDINGS));

function waitOf({ type, seq, chain, data }) {
  if (type in ENDINGS) return { begins: seq };
  if (type in POINTERS) return { ends: data[POINTERS[type]] };
  if (type === 'chain.started') return { begins: seq };
  if (type === 'chain.ended') return { ends: chain };
  if (type === 'move.started') return { begins: `move of ${data.agent}` };
  if (type === 'move.ended') return { ends: `move of ${data.agent}` };
  if (type === 'mission_start.requested') return { begins: 'mission' };
  if (type === 'mission.ended') return { ends: 'mission' };
  return {};
}

export class Log {
  events = [];
  /** The events whose wait has not ended. */
  open = new Map();
  /** By the position of the event that began a wait: the one that ended it. */
  endings = new Map();
  /** Events that ended a wait which was not open. */
  strays = [];

  constructor({ id, kind, name }) {
    Object.assign(this, { id, kind, name });
  }

  add(event) {
    this.events.push(event);
    const { begins, ends } = waitOf(event);
    if (begins) this.open.set(begins, event);
    if (ends) this.endings.set(this.open.get(ends)?.seq, event);
    if (ends && !this.open.delete(ends)) this.strays.push(event);
    const { type, data } = event;
    if (type.startsWith('routine.') && (data.next !== undefined || type === 'routine.deleted')) {
      const routine = `routine ${data.routine}`;
      if (data.next) this.open.set(routine, event);
      else this.open.delete(routine);
    }
    if (type === 'credit_report.scheduled') this.open.set('statement', event);
    if (type === 'credit.reported') this.open.delete('statement');
  }

  at(seq) {
    return this.events[seq - 1];
  }

  of(...types) {
    return this.events.filter(({ type }) => types.includes(type));
  }
}
