import { Refusal, type Evolvers, type Seq } from '#lib/rules';
import type { Account, AccountCapability, AccountDecision } from './account.js';

/** Every lesson goes into the prompt of every later lead. */
const MOST_LESSONS = 100;
const MOST_PROPOSALS = 100;

export interface Proposal {
  mission: string;
  lessons: string[];
}

/** What an account's missions have learnt. Earlier versions are in the log. */
export interface PlaybookBook {
  version: number;
  lessons: string[];
  proposals: Map<Seq, Proposal>;
}

export function emptyPlaybookBook(): PlaybookBook {
  return { version: 0, lessons: [], proposals: new Map() };
}

/** What a team can write to its account. */
export type PlaybookRequest = { type: 'propose_lessons' } & Proposal;

export interface PlaybookInputs {
  'playbook_decision.requested': { id: Seq; decision: 'accept' | 'reject'; lessons?: string[] };
  'playbook_change.requested': { lessons: string[]; expected_version?: number };
}

export interface PlaybookEvents extends PlaybookInputs {
  'playbook.proposed': Proposal;
  'playbook.decided': { proposal: Seq; decision: 'accept' | 'reject' | 'lapse' };
  'playbook.changed': { version: number; lessons: string[]; by: string; mission?: string };
}

export const evolvePlaybook: Evolvers<Account, PlaybookEvents> = {
  'playbook_decision.requested': () => undefined,
  'playbook_change.requested': () => undefined,
  'playbook.proposed': ({ playbook }, proposal, { seq }) => void playbook.proposals.set(seq, proposal),
  'playbook.decided': ({ playbook }, { proposal }) => void playbook.proposals.delete(proposal),
  'playbook.changed': ({ playbook }, { version, lessons }) => void Object.assign(playbook, { version, lessons }),
};

function change(d: AccountDecision, given: string[], mission?: string): void {
  const lessons = [...new Set(given)];
  if (lessons.length > MOST_LESSONS)
    throw new Refusal(
      'over_limit',
      `A playbook has at most ${MOST_LESSONS} lessons. Remove some first: muster playbook remove.`,
    );
  d.emit('playbook.changed', { version: d.state.playbook.version + 1, lessons, by: d.actor, mission });
}

export const playbook: AccountCapability<PlaybookInputs> = {
  inputs: {
    'playbook_change.requested'(d, { lessons, expected_version }) {
      const { version } = d.state.playbook;
      if ((expected_version ?? version) !== version) {
        const message = `The playbook is at version ${version}, and you expected ${expected_version}. Read it and try again.`;
        throw new Refusal('version_mismatch', message, { version });
      }
      change(d, lessons);
    },
    'playbook_decision.requested'(d, { id, decision, lessons }) {
      const book = d.state.playbook;
      const proposal = book.proposals.get(id);
      if (!proposal) throw new Refusal('not_found', `No open proposal ${id}. See them with: muster playbook show.`);
      if (decision === 'accept') change(d, [...book.lessons, ...(lessons ?? proposal.lessons)], proposal.mission);
      d.emit('playbook.decided', { proposal: id, decision });
    },
  },
  letters: {
    propose_lessons(d, { mission, lessons: all }) {
      const book = d.state.playbook;
      const lessons = all.filter((lesson) => !book.lessons.includes(lesson));
      if (lessons.length > 0) d.emit('playbook.proposed', { mission, lessons });
      const [oldest] = book.proposals.keys();
      if (oldest && book.proposals.size > MOST_PROPOSALS)
        d.emit('playbook.decided', { proposal: oldest, decision: 'lapse' });
    },
  },
};
