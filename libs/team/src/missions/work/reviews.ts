import { listed } from '#lib/json';
import { Refusal } from '#lib/rules';
import { object, teamTool, text } from '../../tools/tool.js';
import { reviewKey, stepDone } from '../duties.js';
import type { Mission } from '../mission.js';
import { claims, list } from '../planning/schemas.js';
import { actorOf, checkerOf, forRoles } from '../seats.js';
import { MISSION_VERDICTS } from '../vocabulary.js';
import { requireWork } from './submissions.js';
import { giveVerdict, type Finding } from './verdicts.js';

/** What can be broken beside contracts and style rules. All of these are hard. */
const GROUNDS = ['task', 'goal', 'glossary', 'facts', 'decisions', 'sources'];

function sortOut(m: Mission, named: string[]): { broken: string[]; notes: string[] } {
  const names = [...new Set(named.map((name) => name.replace(/^(smm\/)?(contracts|style)\//, '')))];
  const unknown = names.find((name) => !m.resting.has(name) && !m.style.has(name) && !GROUNDS.includes(name));
  if (unknown !== undefined) {
    const known = listed([...GROUNDS, ...m.style.keys(), ...m.resting.keys()]);
    throw new Refusal(
      'invalid',
      `${JSON.stringify(unknown)} is nothing in the SMM. In "broken", name any of: ${known}.`,
    );
  }
  const isSoft = (name: string): boolean => m.style.get(name) === false && !m.resting.has(name);
  return { broken: names.filter((name) => !isSoft(name)), notes: names.filter(isSoft) };
}

export const taskVerdict = teamTool<Omit<Finding, 'by' | 'notes'> & { task: string }>({
  name: 'task_verdict',
  toolset: 'mission',
  offered: forRoles('monitor', 'lead'),
  description: 'Give your verdict on a task that you were asked to check.',
  parameters: object(['task', 'verdict', 'evidence'], {
    task: text("The task's name."),
    verdict: { type: 'string', enum: [...MISSION_VERDICTS] },
    evidence: text('What you checked and found. For a fault: where it is, and what it should have been.', 4000),
    broken: list(
      text(),
      20,
      'The names of the contracts and style rules that it breaks, soft ones too, or any of: task (it does not do what was asked), goal, glossary, facts (or canon), decisions, sources.',
    ),
    pass_on: text('What the tasks that come after it must know.', 2000),
    claims: {
      ...claims,
      description: 'Only for research by a member with no team tools: its claims and their sources.',
    },
  }),
  run(d, turn, { task, ...finding }) {
    const { m, seat } = actorOf(d.state, turn);
    const work = requireWork(m, task);
    if (checkerOf(m) !== seat)
      throw new Refusal(
        'forbidden',
        'The monitor gives verdicts. To send a task back, call mission_replan with "redo".',
      );
    if (!m.reviews.has(work) || !seat.told.includes(reviewKey(work)))
      throw new Refusal(
        'conflict',
        `${work.spec.name} is not up for your check: its stage is ${work.stage}. No verdict overrules a failing command. You are woken when there is something to check.`,
      );
    const { broken, notes } = sortOut(m, finding.broken ?? []);
    if (finding.verdict === 'DRIFT' && broken.length + notes.length === 0)
      throw new Refusal('invalid', 'A DRIFT must say what was broken. Call again with "broken".');
    // The SMM says which rules are hard, and the checker only which were broken.
    const verdict = finding.verdict === 'BLOCKED' ? 'BLOCKED' : broken.length > 0 ? 'DRIFT' : 'OK';
    if (verdict === 'OK' && m.kind === 'research' && !work.result?.claims?.length && !finding.claims?.length)
      throw new Refusal(
        'invalid',
        'Its claims are not in the ledger yet. Call again with "claims", or give DRIFT with "sources" as broken.',
      );
    giveVerdict(d, m, work, { ...finding, verdict, broken, notes, by: seat.name });
    const why = verdict === 'OK' ? 'only soft rules were broken, which is a note' : 'a hard rule was broken';
    return stepDone(
      d.state,
      m,
      seat,
      `Recorded as ${verdict}${verdict === finding.verdict ? '' : `, because ${why}`}.`,
    );
  },
});
