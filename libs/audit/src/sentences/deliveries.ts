import { writeAddress } from '#lib/team';
import {
  action,
  aside,
  because,
  count,
  lasting,
  LONGEST_QUOTE,
  MUSTER,
  quote,
  speech,
  trouble,
  type Sentences,
} from './phrases.js';

export const deliverySentences: Sentences = {
  'delivery.queued': ({ from, to, text, deferred, until }, { time }) =>
    speech(
      `sent to ${to}${deferred ? `, after a cooldown of ${lasting(time, until)}` : ''}: ${quote(text, LONGEST_QUOTE)}`,
      from,
    ),
  'deliveries.released': ({ from, to, deliveries }) =>
    action(`ended the cooldown from ${from} to ${to}, and let ${count(deliveries.length, 'message')} go`, MUSTER),
  'delivery.ended'({ from, to, status, reason }) {
    if (status === 'answered') return aside(`replied to ${from}`, to);
    if (status === 'silent') return action(`read the message from ${from}, and had no reply`, to);
    return trouble(
      `${status === 'failed' ? 'gave up on' : 'cancelled'} the message from ${from} to ${to}${because(reason)}`,
      MUSTER,
    );
  },
  'summons.sent': ({ to, turns }) =>
    aside(`asked ${writeAddress(to)} to take a turn, and lent it ${count(turns, 'turn')}`, MUSTER),
  'summons.ended': (report) =>
    aside(
      `heard that the turn it asked for ${report.status === 'failed' ? `failed${because(report.reason)}` : `was ${report.status}`}`,
      MUSTER,
    ),
  'summons.withdrawn': ({ reason }) => aside(`withdrew its request for a turn${because(reason)}`, MUSTER),
  'visit.began': ({ agent, team }) => aside(`began a turn of ${agent} that ${team ?? 'this team'} asked for`, MUSTER),
  'visit.ended': () => aside('finished with the turn that was asked for', MUSTER),
};
