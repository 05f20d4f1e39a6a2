import { action, aside, because, MUSTER, trouble, type Sentences } from './phrases.js';

export const screenSentences: Sentences = {
  'take_over.requested': ({ agent }) => aside(`asked for the screen of ${agent}`),
  'hand_back.requested': ({ agent, note }) => aside(`asked to hand back the screen of ${agent}${because(note)}`),
  'screen.taken': ({ agent }) => action(`took over the screen of ${agent}`),
  'screen.handed_back': ({ agent, by }) =>
    by === undefined ? aside(`freed the screen of ${agent}`, MUSTER) : action(`handed back the screen of ${agent}`),
  'screen_wait.started': ({ agent, request }) =>
    request === undefined
      ? aside('began to wait for its screen', agent)
      : action(`called a person to its screen${because(request)}`, agent),
  'screen_wait.ended': ({ agent, outcome }) =>
    outcome === 'timed_out'
      ? trouble(`gave up waiting for a person at the screen of ${agent}`, MUSTER)
      : aside(`ended the wait for the screen of ${agent}`, MUSTER),
};
