import type { Team, TeamDecision } from '../team.js';
import { record } from './course.js';
import type { Mission, Seat, Work } from './mission.js';
import { sectionLine, taskLines, verdictLine } from './prompts/work.js';
import { contractSection, findSection, SECTIONS, type Section } from './smm.js';

/** These only grow, so a change to them does not make work in hand out of date. */
const LOGS = ['decisions', 'questions', 'rights', 'risks'];

function unseenSections(team: Team, seat: Seat, works: Work[], all = false): Section[] {
  const contracts = works.flatMap(({ spec }) => spec.contracts ?? []).map(contractSection);
  return [...new Set([...SECTIONS, ...contracts])]
    .flatMap((name) => findSection(team, name) ?? [])
    .filter(({ name, version }) => all || seat.seen.get(name) !== version);
}

function isNews(seat: Seat, { spec, version }: Work): boolean {
  return seat.seen.get(`tasks/${spec.name}`) !== version;
}

/** Whether the task, or something that it must keep to, has changed since its owner was told. */
export function isBehind(team: Team, seat: Seat, work: Work): boolean {
  return isNews(seat, work) || unseenSections(team, seat, [work]).some(({ name }) => !LOGS.includes(name));
}

/** All that the member has not been shown and needs for these tasks. From now on it counts as shown. */
export function brief(d: TeamDecision, m: Mission, seat: Seat, works: Work[] | undefined): string[] {
  const sections = works ? unseenSections(d.state, seat, works, seat.hasForgotten) : [];
  const own = works?.filter((work) => work === seat.work && isNews(seat, work)) ?? [];
  const lines = [
    ...seat.unheard.map(verdictLine),
    ...sections.map(sectionLine),
    ...own.flatMap((work) => taskLines(m, work)),
  ];
  const seen = [
    ...sections.map(({ name, version }): [string, number] => [name, version]),
    ...own.map(({ spec, version }): [string, number] => [`tasks/${spec.name}`, version]),
  ];
  if (lines.length > 0) record(d, 'mission.briefed', { agent: seat.name, seen });
  return lines;
}
