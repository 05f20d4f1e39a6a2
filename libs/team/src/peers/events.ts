import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf } from '../chains/events.js';
import { memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

export const RATE_PERIOD = 60_000;

export interface ExposureTerms {
  /** Random, so that a key never fits a later exposure, whatever was erased or restored in between. */
  id: string;
  /** Whom it is for. */
  peer: string;
  memory: boolean;
  tools: boolean;
  /** Tasks a minute, and tasks open at once. */
  rate: number;
}

/** What one peer may reach. */
export interface Exposure extends ExposureTerms {
  /** None if the whole team is exposed. */
  member: Member | undefined;
  /** When its tasks of the last minute began. */
  recent: Instant[];
  /** The chains of its open tasks. */
  open: Set<Seq>;
}

export interface PeerState {
  exposures: Map<string, Exposure>;
  /** By the chain of each open task. */
  tasks: Map<Seq, Exposure>;
}

export function emptyPeerState(): PeerState {
  return { exposures: new Map(), tasks: new Map() };
}

export interface PeerInputs {
  'exposure.created': ExposureTerms & { agent?: string };
  'exposure_end.requested': { exposure: string };
  /** `conversation` stands for the peer's `context` in the name of a thread. */
  'peer_task.received': {
    exposure: string;
    task: string;
    context: string;
    conversation: string;
    text: string;
    depth: number;
    traceparent?: string;
  };
}

export interface PeerEvents extends PeerInputs {
  'exposure.ended': { exposure: string; peer: string; reason: string };
  'peer_task.began': { exposure: string; peer: string; task: string };
  'peer_task.ended': { peer: string };
}

export const evolvePeers: Evolvers<Team, PeerEvents> = {
  'exposure.created'(team, { agent, ...terms }) {
    const member = agent === undefined ? undefined : memberOf(team, agent);
    team.peers.exposures.set(terms.id, { ...terms, member, recent: [], open: new Set() });
  },
  'exposure_end.requested': () => undefined,
  'exposure.ended': (team, { exposure }) => void team.peers.exposures.delete(exposure),
  'peer_task.received': () => undefined,
  'peer_task.began'(team, data, event) {
    const exposure = known(team.peers.exposures.get(data.exposure), 'exposure');
    const chain = chainOf(team, event);
    exposure.recent = [...exposure.recent.filter((time) => time > event.time - RATE_PERIOD), event.time];
    exposure.open.add(chain.id);
    team.peers.tasks.set(chain.id, exposure);
  },
  'peer_task.ended'({ peers }, _, { chain }) {
    known(peers.tasks.get(chain ?? 0), 'task').open.delete(chain ?? 0);
    peers.tasks.delete(chain ?? 0);
  },
};
