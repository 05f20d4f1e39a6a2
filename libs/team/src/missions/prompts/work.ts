import { excerpt, fairLength, lastPart } from '#lib/json';
import type { Seq } from '#lib/rules';
import { numbered, type Concern, type Flag, type Mission, type Seat, type TaskVerdict, type Work } from '../mission.js';
import type { Section } from '../smm.js';
import { quote } from './planning.js';
import { WATCH_FOR } from './souls.js';

/** Characters of other tasks' texts in one brief, and how many tasks and files it lists. */
const ROOM = 40_000;
const MOST_LISTED = 20;

export function sectionLine({ name, version, text }: Section): string {
  return `SMM: ${quote({ section: name, version, text })}`;
}

export function verdictLine({ task, verdict, by, evidence, broken, notes }: TaskVerdict): string {
  return `Verdict: ${quote({ task, verdict, by, evidence: excerpt(evidence, 500), broken, notes })}`;
}

/** What a member reads back at the kickoff. */
export function partOf(seat: Seat): string {
  const tasks: string[] = [];
  for (const { spec } of seat.works) {
    const { name, subject, description, contracts = [], files = [] } = spec;
    const bounds = [
      ...(description ? [excerpt(description, 500)] : []),
      ...(contracts.length > 0 ? [`Contracts: ${contracts.join(', ')}.`] : []),
      ...(files.length > 0 ? [`Files: ${files.join(', ')}.`] : []),
    ];
    if (tasks.push([`- ${name}: ${subject}`, ...bounds].join('\n  ')) === MOST_LISTED) break;
  }
  const more = seat.works.size > tasks.length ? [`and ${seat.works.size - tasks.length} more`] : [];
  return [`The part of ${seat.name}: ${seat.description}`, ...tasks, ...more].join('\n');
}

function restating({ plain }: Seat, message: Seq): string {
  return plain
    ? `Close with a restatement of message ${message}`
    : `Call ack_send for message ${message}, and restate it`;
}

export function readBackLine(seat: Seat, message: Seq): string {
  return `Step: read-back. ${restating(seat, message)} in your own words: what you will deliver, and what you must keep to. Do not begin yet: you are woken when there is work for you.`;
}

export function handOffLine(seat: Seat, message: Seq): string {
  return `Step: hand-off. Your next task builds on this. ${restating(seat, message)} in your own words: what you will rely on.`;
}

export function taskLines(m: Mission, work: Work): string[] {
  const { id, spec, why, result, worktree } = work;
  const { name, subject, description, files, contracts } = spec;
  const before = work.after.slice(0, MOST_LISTED).map((other) => numbered(m, other));
  const room = fairLength(
    before.map((other) => other.result?.text ?? ''),
    ROOM,
  );
  const commands = m.terms?.commands.map(({ name, run }) => ({ name, run })) ?? [];
  return [
    `Task: ${quote({ task: name, id, subject, description, contracts, files })}`,
    ...before.map(({ spec: { name: task }, result: { summary, text } = {}, passOn }) => {
      return `It comes after: ${quote({ task, summary, text: text && excerpt(text, room), checker_adds: passOn })}`;
    }),
    ...(why === undefined ? [] : [`It has come back: ${quote(why)}`]),
    ...(result
      ? [`The earlier work: ${quote({ summary: result.summary, text: result.text, claims: result.claims })}`]
      : []),
    ...(work.mergedDiff ? ['What was merged of the earlier work is in the worktree. Change it there.'] : []),
    ...(work.change ? ['The earlier changes are in the worktree, staged. "git diff --cached" shows them.'] : []),
    ...(worktree?.conflicts ? [`First resolve the conflict markers in: ${quote(worktree.conflicts)}`] : []),
    ...(worktree?.setup_failed ? [`The set-up failed in this worktree: ${quote(worktree.setup_failed)}`] : []),
    ...(commands.length > 0 ? [`The gate's commands: ${quote(commands)}`] : []),
    ...(m.failing.size > 0
      ? [
          `These failed before you began. Add no failure, and mend only what your task is about: ${quote([...m.failing])}`,
        ]
      : []),
  ];
}

export function taskStep({ kind }: Mission, { plain }: Seat, { spec, stage }: Work): string {
  const what =
    kind === 'code'
      ? 'a summary'
      : kind === 'research'
        ? 'a summary, the whole text, and each claim with its source'
        : 'a summary and the whole text';
  if (plain)
    return `Step: task. Do ${quote(spec.name)}, and close with ${kind === 'code' ? 'a summary' : 'the whole text'}${kind === 'research' ? ', with the source of each claim' : ''}.`;
  const claim =
    stage === 'offered' ? 'Call task_claim, which can go in the same answer as your first other calls. ' : '';
  return `Step: task. ${claim}Do ${quote(spec.name)}, and call task_submit with ${what}. If you are stuck, call flag_raise.`;
}

/** The end of a task's patches, where its latest attempt is. */
function latest(diff: string): string {
  return diff.length > 2 * ROOM ? `…${lastPart(diff, 2 * ROOM)}` : diff;
}

export function reviewLines(m: Mission, work: Work): string[] {
  const { spec, result, diff, stage } = work;
  const { name: task, subject, description, contracts, after } = spec;
  const { by, summary, text, claims } = result ?? {};
  const again = stage === 'verified' || !work.redo ? ' It was verified before: see that it still fits.' : '';
  const code = m.kind === 'code' ? ' The commands found no new failure, and your tools show the merged tree.' : '';
  const shown = { task, subject, description, contracts, after, by, summary, claims, diff: diff && latest(diff) };
  return [
    `Step: review. Check ${quote(task)} against the SMM, and call task_verdict. Look above all for ${WATCH_FOR[m.kind ?? 'document']}.${again}${code}`,
    `To check: ${quote({ ...shown, text: text && excerpt(text, ROOM) })}`,
  ];
}

export function flagLines({ id, kind, by, text }: Flag): string[] {
  return [
    `Step: flag. This decision is yours. Call flag_answer for flag ${id}, with what holds from now on and why.`,
    `Flag: ${quote({ flag: id, kind, by, text })}`,
  ];
}

export const NEEDS: Record<NonNullable<Concern['needs']>, string> = {
  change: 'Trying again as planned has not helped, so the replan must change a section, a contract or a task.',
  ownership: 'The replan must redraw the ownership: give "files" to a task, so that each of these has one owner.',
  work: 'The replan must give "redo" to a task or add one. If nothing can fix it, call mission_give_up.',
};

export function concernLines({ text, needs, task }: Concern): string[] {
  const waits = task === undefined ? '' : ` ${quote(task)} waits for it.`;
  return [
    `Step: replan. Reassess, and call mission_replan.${waits} ${needs ? NEEDS[needs] : 'If the plan holds, give only the reason.'}`,
    `What happened: ${quote(text)}`,
  ];
}
