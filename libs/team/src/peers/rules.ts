import type { Capability } from '../capability.js';
import { isMember } from '../roster/members.js';
import type { PeerInputs } from './events.js';
import { endExposure, expose, requireExposure } from './exposures.js';
import { receiveTask } from './tasks.js';

export const peers: Capability<PeerInputs> = {
  inputs: {
    'exposure.created': expose,
    'exposure_end.requested': (d, { exposure }) =>
      endExposure(d, requireExposure(d.state, exposure), 'A person ended the exposure.'),
    'peer_task.received': receiveTask,
  },
  reactions: {
    'chain.ended'(d, { chain }) {
      const exposure = d.state.peers.tasks.get(chain ?? 0);
      if (exposure) d.emit('peer_task.ended', { peer: exposure.peer }, chain);
    },
    'member.removed'(d) {
      for (const exposure of [...d.state.peers.exposures.values()])
        if (exposure.member && !isMember(d.state, exposure.member)) endExposure(d, exposure, 'The agent has left.');
    },
    'team.forked'(d) {
      for (const exposure of [...d.state.peers.exposures.values()])
        endExposure(d, exposure, 'Only the original team is exposed, and this is a fork.');
    },
  },
};
