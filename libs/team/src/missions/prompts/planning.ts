import type { Team } from '../../team.js';
import type { Mission } from '../mission.js';
import type { Mode } from '../vocabulary.js';
import { CONTRACTS } from './souls.js';

/** What people and models wrote stands in an instruction only as JSON, so that it cannot pass for the runtime's words. */
export const quote = JSON.stringify;

function goalLines({ charter: { goal, repo } }: Mission): string[] {
  return [
    `The goal: ${quote(goal)}`,
    ...(repo ? ["Your file tools show the person's repository at its latest commit. Look at it first."] : []),
  ];
}

export function triageLines(m: Mission): string[] {
  return [
    'Step: triage. Call mission_triage with the kind of work, and how far its parts depend on each other.',
    'independent: no part needs anything of another. low: the parts share terms or style, and one look at the end is enough. high: one part builds on another or must fit it exactly. Each level costs more, so take the lowest that is true.',
    ...(m.charter.repo
      ? [
          'Only the kind code changes the repository. Choose it whenever the result should be files there, documentation too.',
        ]
      : []),
    ...(m.kind ? [`The person has said that the kind is ${m.kind}.`] : []),
    ...(m.mode ? [`The person has chosen the mode ${m.mode}.`] : []),
    ...goalLines(m),
  ];
}

const MODES: Record<Mode, string> = {
  fanout: 'Helpers work side by side with no protocol, and you merge. Each description must be complete in itself.',
  light: 'Members share the SMM. There is no monitor: you make one cross-check at the end.',
  full: 'A monitor is added for you and checks every task. Write a contract for each boundary between two members, and name it in the tasks on both sides.',
  mediated:
    'Members have no team tools. You verify their hand-offs and check every task, unless you give "monitor" to have a helper check.',
};

const COMMANDS = [
  'Give the set-up command, the hosts that it needs (its package registry), and the build, test and lint commands that the repository really has. They are tried before the work begins.',
  'Each runs by itself in a sandbox, in a fresh checkout, and the gate commands have no network. The home folder is empty each time, so the set-up must install into the checkout (node_modules, .venv, vendor), and the commands must look there.',
  'Put tasks that only build together in one group. Protect the files that define the gate, unless the goal is to change them.',
].join(' ');

export function planLines(m: Mission): string[] {
  const { kind = 'document', mode = 'full', limits, charter } = m;
  const problem = m.returned.at(-1);
  return [
    `Step: plan. Call mission_plan with the whole plan. The kind is ${kind} and the mode is ${mode}. ${MODES[mode]}`,
    `Contracts for this kind of work: ${CONTRACTS[kind]}.`,
    'Use as few members as the work needs, usually 2 to 5. Make each task one result that can be checked by itself, and give "after" only where it needs another\'s result.',
    kind === 'code' ? COMMANDS : 'Give a rubric: a few items that can each be judged met or not by reading the result.',
    ...(kind === 'code' && !charter.repo
      ? [
          'The repository is empty. Have one task make the project, with all that the set-up and the commands need and a .gitignore, and let the others come after it.',
        ]
      : []),
    ...(kind === 'research'
      ? ['Give "web" in "tools" to each member who must find or check sources, the monitor too.']
      : []),
    ...(problem === undefined
      ? []
      : [
          `Your last plan was not taken. Its commands were tried: ${quote(problem)}. Put the set-up, the hosts or the commands right, and give the whole plan again. Keep a command as it is if it did run and the fault is the repository's. If the server lacks what the goal needs, call mission_give_up.`,
        ]),
    `The limits are ${limits.turns} turns of all members together, about 3 for each task, and ${Math.round(limits.time / 60_000)} minutes.`,
    ...(charter.yes ? [] : ['A person approves the plan. If they deny it with a reason, change it and call again.']),
    ...(charter.playbook.length > 0 ? [`Lessons from earlier missions: ${quote(charter.playbook)}`] : []),
    ...goalLines(m),
  ];
}

export function revisionLines(team: Team, m: Mission, taskMap: string): string[] {
  return [
    `Step: revision. ${team.settings.name} has run before, and the person wants a change. Call mission_replan, and give "redo" with what must change to only those tasks that the feedback concerns. Their owners get their earlier work, and whatever comes after them is checked again by itself. Change the SMM in the same call if the feedback changes it. Tasks that are not verified go on anyway.`,
    `The feedback: ${quote(m.run.feedback)}`,
    `The tasks: ${quote(taskMap)}`,
  ];
}
