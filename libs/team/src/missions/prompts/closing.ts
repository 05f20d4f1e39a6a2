import { excerpt, fairLength } from '#lib/json';
import type { Mission } from '../mission.js';
import { quote } from './planning.js';

const ROOM = 80_000;
const MOST_SHOWN = 100;

function resultLines(m: Mission, withTexts: boolean): string[] {
  const works = [];
  for (const work of m.works.values()) if (work.stage === 'verified' && works.push(work) === MOST_SHOWN) break;
  const room = fairLength(
    works.map(({ result }) => result?.text ?? ''),
    ROOM,
  );
  const lines = works.map(({ spec, result: { summary = '', text } = {} }) => {
    const shown = withTexts ? text && excerpt(text, room) : undefined;
    return `Result: ${quote({ task: spec.name, summary: excerpt(summary, 500), text: shown })}`;
  });
  const more = m.counts.verified - works.length;
  return more > 0 ? [...lines, `There are ${more} more. mission_read gives the task map and each result.`] : lines;
}

export function judgeLines(m: Mission): string[] {
  const rubric = (m.terms?.rubric ?? []).map((text, at) => ({ item: at + 1, text }));
  const stakes = m.run.judged === 0 ? 'They get one last revision.' : 'There is no further revision.';
  return [
    `Step: judge. Read the results as a whole${m.kind === 'code' ? ', which your tools show merged' : ''}, and call mission_judge with a finding for every item of the rubric. For one that is not met, name the tasks that must change. ${stakes}`,
    `Rubric: ${quote(rubric)}`,
    ...resultLines(m, true),
  ];
}

export function integrationLines(m: Mission): string[] {
  const { shortfall } = m.run;
  return [
    'Step: integrate. Call mission_deliver with a summary for the person: what they get, how it was checked, and what they should know.',
    m.kind === 'code'
      ? `The runtime makes the branch. It changes: ${quote(m.git?.diffstat)}`
      : 'In "files", put the result together. Name tasks to have their texts joined in that order, without writing them out again. Give "text" only for what you add or must rewrite.',
    ...(m.failing.size > 0
      ? [`These commands failed before the mission and still do, so say so: ${quote([...m.failing])}`]
      : []),
    ...(shortfall.length > 0 ? [`These items of the rubric are still not met, so say so: ${quote(shortfall)}`] : []),
    ...resultLines(m, m.kind !== 'code' && m.mode === 'fanout'),
  ];
}

export function debriefLines({ run }: Mission): string[] {
  return [
    'Step: debrief. Call mission_debrief, and answer from the scorecard and what you saw: what was the goal, what happened, why the difference, and what to keep or change. Give a lesson only if it would help a mission with another goal.',
    `Scorecard: ${quote(run.scorecard)}`,
  ];
}

export function shutdownLine(plain: boolean): string {
  const answer = plain ? 'Close with one line that says so' : 'Call shutdown_response';
  return `Step: shutdown. This is a shutdown_request: the mission is over. ${answer}, with anything that the person should still know.`;
}

export const LISTEN = 'The person says this to you. Act on it, and answer in your closing text.';
export const GO_ON = 'Your last turn ran out of steps. Go on where you were.';
export const RESTART = 'Your last turn failed. Begin again from where it stopped.';
export const REMINDER = 'You ended your turn without a step that you owe.';
