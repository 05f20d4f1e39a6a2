import { listed } from '#lib/json';
import { action, aside, because, count, MUSTER, trouble, type Sentences } from './phrases.js';

export const roomSentences: Sentences = {
  'room_create.requested': ({ name }) => aside(`asked to create the room ${name}`),
  'room_update.requested': ({ room }) => aside(`asked to change the room ${room}`),
  'room_delete.requested': ({ room }) => aside(`asked to delete the room ${room}`),
  'room_message.received': ({ room }) => aside(`sent a message to the room ${room}`),
  'room.saved': ({ name, members, created }) =>
    action(`${created ? 'created' : 'changed'} the room ${name}, with ${listed(members)}`),
  'room.deleted': ({ name }) => action(`deleted the room ${name}`),
  'room.reseated': ({ room, seat, to }) => action(`kept the seat of ${seat} in ${room}, now as ${to}`, MUSTER),
  'room.opened'({ room, mentions }) {
    const stopped = mentions.filter(({ outcome }) => outcome === 'stopped').map(({ to }) => to);
    return stopped.length > 0
      ? action(`stopped ${listed(stopped)} in ${room}`)
      : aside(`started the rounds in ${room}`);
  },
  'room.held': ({ room }) => action(`held the rounds in ${room} while the team is paused`, MUSTER),
  'room.called': ({ room, seat, round }) => action(`gave ${seat} its turn in round ${round} in ${room}`, MUSTER),
  'room.spoke': ({ room, seat, named }) =>
    aside(`spoke in ${room}${named.length > 0 ? `, and named ${listed(named)}` : ''}`, seat),
  'room.passed': ({ room, seat, reason }) =>
    reason ? trouble(`lost its turn in ${room}${because(reason)}`, seat) : action(`passed in ${room}`, seat),
  'room.ended'({ room, ending, messages, unanswered }) {
    const left = unanswered.length > 0 ? `; no turn for ${listed(unanswered)}` : '';
    return action(`ended the rounds in ${room} as ${ending}, after ${count(messages, 'message')}${left}`, MUSTER);
  },
};
