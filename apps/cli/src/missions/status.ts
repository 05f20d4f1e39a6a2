import type { MissionView } from '#lib/client';
import { count, dollars, facts, oneLine, paint, quoted, table } from '../output.js';

const SHOWN_VERDICTS = 5;

function headline({ status, phase, kind, mode, run }: MissionView): string {
  const parts = [phase === 'ended' ? status : `${status}, in ${phase}`, kind, mode && `${mode} mode`];
  return [...parts, run > 1 && `run ${run}`].filter(Boolean).join(' · ');
}

function scoreLine({ scorecard: card }: MissionView): string | undefined {
  if (!card) return undefined;
  const sum = (of: 'cost' | 'model_calls'): number => card.members.reduce((all, member) => all + member[of], 0);
  return [
    `${card.acks_verified} of ${count(card.acks_required, 'ACK')} verified`,
    `${card.drifts_fixed} of ${count(card.drifts_found, 'drift')} fixed`,
    count(card.stalls, 'stall'),
    count(card.replans, 'replan'),
    count(card.gate_attempts, 'gate attempt'),
    count(sum('model_calls'), 'model call'),
    ...(sum('cost') > 0 ? [dollars(sum('cost'))] : []),
  ].join(' · ');
}

/** What the person can do next, as commands. */
function nextSteps({ team, status, approval, question, tasks, result }: MissionView): string[] {
  const name = quoted(team);
  if (approval)
    return [
      `The plan waits for you. Read it: muster approval get ${name} ${approval}`,
      `Then: muster approval allow ${name} ${approval} (or deny)`,
    ];
  if (question) return [oneLine(question), `Answer with: muster mission answer ${name} yes (or no)`];
  if (status === 'waiting') return [`It waits for you: see muster team get ${name}`];
  if (!result || tasks.length === 0) return [];
  return [`Is it what you wanted? If not: muster mission revise ${name} "what should change"`];
}

export function outcomeText(view: MissionView, saved?: string): string {
  const { team, goal, progress, notes, result } = view;
  const files = result?.files.map((path) => (saved ? `${saved}/${path}` : path)) ?? [];
  const fetch = `muster workspace download ${quoted(team)} _workspace --out .`;
  const overview = facts({
    Mission: team,
    Goal: goal,
    Status: headline(view),
    Why: result?.reason,
    Progress: `${progress.done} of ${count(progress.total, 'task')} · ${progress.turns} of ${count(progress.turn_limit, 'turn')}`,
    Summary: result?.summary,
    Branch: result?.branch && `${result.branch}, in ${result.repository}`,
    Changes: result?.diffstat?.replace(/^ /gm, ''),
    Files: files.join('\n'),
    Workspace: result && (saved ? `${saved}/_workspace` : fetch),
    Missing: result?.missing.join('\n'),
    'Failed before': result?.excused.join(', '),
    Notes: notes.join('\n'),
    Scorecard: scoreLine(view),
  });
  return [overview, nextSteps(view).join('\n')].filter(Boolean).join('\n\n');
}

export function statusText(view: MissionView): string {
  const tasks = view.tasks.map(({ name, stage, owner, subject }) => [name, stage, owner, subject]);
  const verdicts = view.verdicts
    .slice(-SHOWN_VERDICTS)
    .map(({ task, verdict, by, evidence }) => [task, verdict, by, evidence.slice(0, 200)]);
  const flags = view.flags.filter(({ answer }) => answer === undefined);
  return [
    ...(tasks.length > 0 ? [table(['task', 'stage', 'owner', 'subject'], tasks)] : []),
    ...(verdicts.length > 0 ? [table(['task', 'verdict', 'by', 'evidence'], verdicts)] : []),
    ...flags.map(({ kind, by, holder, text }) =>
      paint('yellow', oneLine(`${kind} from ${by}, for ${holder}: ${text}`)),
    ),
    outcomeText(view),
  ].join('\n\n');
}
