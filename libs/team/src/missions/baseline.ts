import { listed } from '#lib/json';
import { known } from '#lib/rules';
import type { TeamDecision } from '../team.js';
import { announce, note, record, signal } from './course.js';
import { halt } from './halting.js';
import type { Jobs } from './jobs.js';
import type { CommandFailure, Mission } from './mission.js';
import { layDown } from './planning/plan.js';

/** The lead has no terminal, so the baseline is the first to try the commands that it names. */
const MOST_PLANS = 3;

/** Why no task could ever pass, if this failure means that. */
function obstacleOf({ terms }: Mission, { name, missing }: CommandFailure): string | undefined {
  const command = terms?.commands.find((candidate) => candidate.name === name);
  if (!command)
    return `The set-up command fails on the repository as it is${terms?.hosts.length ? '' : ', with no host to reach'}.`;
  // Writing a script may be the very goal.
  if (missing === 'program' || (missing && !command.part_of_goal))
    return `The ${name} command, ${JSON.stringify(command.run)}, does not exist.`;
  return undefined;
}

/** Such as a test runner that the set-up did not install. Excused, it would let the gate pass with nothing checked. */
function doubtOf(m: Mission, { name, count, missing }: CommandFailure): string | undefined {
  if (count > 0 || missing || !m.charter.repo) return undefined;
  const doubt = `The ${name} command fails without naming a failure, so it may not be running at all.`;
  // The lead may know better, and give it again.
  const isSettled = m.returned.length === MOST_PLANS - 1 || m.returned.some((problem) => problem.includes(doubt));
  return isSettled ? undefined : doubt;
}

/** A plan whose commands cannot run goes back to the lead, and at last ends the mission, before it has members. */
export function takeBaseline(d: TeamDecision, m: Mission, found: Jobs['mission.baseline']['output']): void {
  const faults = found.failures.flatMap((failure) => {
    const words = obstacleOf(m, failure) ?? doubtOf(m, failure);
    return words === undefined ? [] : { words, output: failure.output };
  });
  if (faults.length > 0) {
    const [words, outputs] = [
      faults.map(({ words }) => words).join(' '),
      faults.map(({ output }) => output).join('\n'),
    ];
    record(d, 'mission.plan_returned', { problem: `${words}\n${outputs}` });
    const advice = 'Install what it needs on the server or name the right command in the goal, and start again.';
    if (m.returned.length === MOST_PLANS) return halt(d, m, 'failed', `${words} ${advice}\n${outputs}`);
    note(d, `${words} The plan went back to the lead.`);
    return void signal(d, 'returned');
  }
  const plan = known(m.draft, 'plan');
  record(d, 'mission.baselined', found);
  layDown(d, m, plan);
  const names = found.failures.map(({ name }) => name);
  announce(d, `Baseline: ${names.length > 0 ? `${listed(names)} already failing` : 'every command passes'}.`);
  signal(d, 'recorded');
}
