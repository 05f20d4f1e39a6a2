import { listed } from '#lib/json';
import { known, Refusal } from '#lib/rules';
import type { TeamDecision } from '../../team.js';
import { object, teamTool, text } from '../../tools/tool.js';
import { brief, isBehind } from '../briefing.js';
import { record, startJob } from '../course.js';
import { stepDone } from '../duties.js';
import type { Mission, Seat, Submission, Work } from '../mission.js';
import { claims } from '../planning/schemas.js';
import { actorOf, forRoles } from '../seats.js';
import { move } from './moves.js';

export function requireWork(m: Mission, name: string): Work {
  // A model may give the number that the board shows.
  const work = m.named.get(name) ?? m.works.get(Number(name));
  if (work) return work;
  throw new Refusal('not_found', `No task ${JSON.stringify(name)}. Tasks go by name: ${listed(m.named.keys())}.`);
}

export function handIn(d: TeamDecision, m: Mission, work: Work, result: Submission): void {
  const { spec, attempt, worktree } = work;
  record(d, 'mission.submitted', { task: spec.name, ...result });
  move(d, work, 'submitted');
  if (m.kind !== 'code') return;
  const { folder, base } = known(worktree, 'worktree');
  const commit = { message: `${spec.subject}\n\n${result.summary}`, author: result.by, time: d.now };
  startJob(d, 'mission.collect', { task: spec.name, attempt, folder, base, ...commit });
}

function notInHand(seat: Seat, work: Work): string {
  const next =
    seat.work && seat.work.stage !== 'reserved'
      ? `Your task is ${seat.work.spec.name}.`
      : 'End your turn: you are woken when there is a task for you.';
  if (work.owner !== seat)
    return `${work.spec.name} is not yours${work.owner ? `: it is with ${work.owner.name}` : ''}, so this result is not taken. ${next}`;
  return `${work.spec.name} is not in your hands now: its stage is ${work.stage}. ${next}`;
}

export const taskSubmit = teamTool<Omit<Submission, 'by'> & { task: string }>({
  name: 'task_submit',
  toolset: 'mission',
  offered: forRoles('contributor'),
  description: 'Hand in the task that you are working on. It is checked, and comes back to you if it falls short.',
  parameters: object(['task', 'summary'], {
    task: text("The task's name."),
    summary: text('What you made, what the next task must know, and what you could not do.', 4000),
    text: text('The whole result, unless it is code.', 200_000),
    claims,
  }),
  run(d, turn, { task, ...result }) {
    const { m, seat } = actorOf(d.state, turn);
    const work = requireWork(m, task);
    if (work !== seat.work || work.stage === 'reserved') throw new Refusal('conflict', notInHand(seat, work));
    if (d.state.tasks.byId.get(work.id)?.status !== 'in_progress')
      throw new Refusal('conflict', 'You have not claimed it. Call task_claim, and then submit again.');
    const unread = work.loops
      ?.map((id) => d.state.asks.get(id))
      .find((ask) => ask?.ack?.owed === 'restatement' && ask.ack.shown && ask.to === turn.member);
    if (unread)
      throw new Refusal(
        'conflict',
        `First restate the hand-off with ack_send for message ${unread.message}. Then submit again.`,
      );
    if (m.kind !== 'code' && !result.text?.trim())
      throw new Refusal('invalid', 'Submit again with the whole result in "text". Nothing else is delivered.');
    if (m.kind === 'research' && !(result.claims?.length && result.claims.every(({ source }) => source.trim())))
      throw new Refusal('invalid', 'Submit again with "claims": each claim that your text makes, and its source.');
    if (isBehind(d.state, seat, work)) {
      const news = brief(d, m, seat, [work]);
      const advice = 'Not taken: this has changed since you began. Bring your work in line with it, and submit again.';
      return { status: 'error', result: [advice, ...news].join('\n') };
    }
    handIn(d, m, work, { by: seat.name, ...result });
    return stepDone(d.state, m, seat, 'Handed in. You are woken if it comes back, or when there is another task.');
  },
});
