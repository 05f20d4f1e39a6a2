import { RUNTIME } from '#lib/rules';
import { nextVersion } from '../state/events.js';
import { findEntry } from '../state/state.js';
import type { Team, TeamDecision } from '../team.js';
import { record } from './course.js';
import type { Claim, Flag, Mission, Work } from './mission.js';
import { SMM } from './policy.js';

/** The sections that every member is given. Contracts go to the tasks that rest on them. */
export const SECTIONS = ['goal', 'glossary', 'rights', 'decisions', 'style', 'facts', 'risks', 'questions'];

/** How many decisions and answered flags a section repeats. The workspace has them all. */
const RECENT = 20;

export interface Section {
  name: string;
  version: number;
  text: string;
}

export function contractSection(name: string): string {
  return `contracts/${name}`;
}

export function findSection(team: Team, name: string): Section | undefined {
  const entry = findEntry(team, { key: SMM + name });
  return entry && { name, version: entry.version, text: entry.value as string };
}

/** Says whether that changed it. */
export function writeSection(d: TeamDecision, name: string, text: string | undefined, by = RUNTIME): boolean {
  const key = SMM + name;
  const old = findEntry(d.state, { key });
  if (text === undefined || text === (old?.value ?? '')) return false;
  record(d, 'state.written', { key, version: nextVersion(d.state, { key }), value: text, by });
  return true;
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line.replaceAll('\n', '\n  ')}`).join('\n');
}

export function decide(d: TeamDecision, m: Mission, text: string, by: string): void {
  record(d, 'mission.decided', { text });
  writeSection(d, 'decisions', bullets(m.decisions.slice(-RECENT)), by);
}

function flagLine({ id, kind, by, text, holder, answer }: Flag): string {
  return `${kind} ${id}, from ${by}: ${text}\n${answer === undefined ? `Open, for ${holder}.` : `${holder}: ${answer}`}`;
}

export function writeQuestions(d: TeamDecision, m: Mission, by: string): void {
  writeSection(d, 'questions', bullets([...new Set([...m.openFlags, ...m.flags.slice(-RECENT)])].map(flagLine)), by);
}

function claimLine({ claim, source }: Claim): string {
  return `${claim} (source: ${source})`;
}

function taskLine({ spec, owner, stage }: Work): string {
  const { name, subject, after = [], contracts = [], group } = spec;
  const facts = [
    owner?.name ?? 'anyone',
    stage,
    after.length > 0 && `after ${after.join(', ')}`,
    contracts.length > 0 && `rests on ${contracts.join(', ')}`,
    group !== undefined && `in the group ${group}`,
  ];
  return `${name}: ${subject} (${facts.filter(Boolean).join('; ')})`;
}

/** The sections that are drawn from the tasks. Each takes a pass over them, so no step of the protocol does. */
export const DRAWN: Record<string, (m: Mission) => Omit<Section, 'name'>> = {
  task_map: (m) => ({ version: m.drawn.task_map, text: bullets([...m.works.values()].map(taskLine)) }),
  ownership(m) {
    const owned = [...m.owners].filter(([, works]) => works.size > 0);
    const lines = owned.map(([path, works]) => `${path}: ${[...works].map(({ spec }) => spec.name).join(', ')}`);
    const frozen = (m.terms?.protected ?? []).map((path) => `${path}: nobody may change it`);
    return { version: m.drawn.ownership, text: bullets([...lines, ...frozen]) };
  },
  ledger(m) {
    const claims = [...m.works.values()].flatMap(({ result, spec }) =>
      (result?.claims ?? []).map((claim) => `${claimLine(claim)} [${spec.name}]`),
    );
    const disputes = m.kind === 'research' ? m.contradictions : [];
    const lines = [...claims, ...disputes.map(({ topic, sides }) => contradictionLine(topic, sides))];
    return { version: lines.length, text: bullets(lines) };
  },
};

export function contradictionLine(topic: string, sides: Claim[]): string {
  return `Results contradict each other on ${topic}, and all are kept:\n${bullets(sides.map(claimLine))}`;
}

/** The whole shared mental model, with every decision and flag. */
export function sectionsOf(team: Team, m: Mission): Section[] {
  const whole: Record<string, string> = { decisions: bullets(m.decisions), questions: bullets(m.flags.map(flagLine)) };
  const written = [...SECTIONS, ...[...m.resting.keys()].map(contractSection)].flatMap((name) => {
    const section = findSection(team, name);
    return section ? { ...section, text: whole[name] ?? section.text } : [];
  });
  const drawn = Object.entries(DRAWN).map(([name, draw]) => ({ name, ...draw(m) }));
  return [...written, ...drawn].filter(({ text }) => text !== '');
}
