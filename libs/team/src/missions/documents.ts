import type { Team } from '../team.js';
import { workOf, type Judgement, type Mission, type TaskVerdict, type Work } from './mission.js';
import type { Scorecard } from './scorecard.js';
import { bullets, sectionsOf } from './smm.js';

/** The folder, in the team's workspace, of the files that are written from the log. */
export const WORKSPACE = '_workspace';

/** Texts by path. */
export type Documents = Map<string, string>;

const TITLES: Record<string, string> = {
  goal: 'Goal and definition of done',
  glossary: 'Glossary',
  rights: 'Decision rights',
  decisions: 'Decisions',
  style: 'Style rules',
  facts: 'Facts and canon',
  risks: 'Risks and responses',
  task_map: 'Task map',
  questions: 'Open questions and dissent',
  ownership: 'File ownership',
  ledger: 'Ledger of claims',
};

function page(...parts: (string | undefined | false)[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function artifactOf({ spec }: Work): string {
  const name = spec.artifact ?? spec.name;
  return spec.artifact?.includes('.') ? name : `${name}.md`;
}

/** Two tasks may want the same name, which the first gets. */
function add(documents: Documents, folder: string, name: string, work: Work, text: string): void {
  documents.set(folder + (documents.has(folder + name) ? `${work.id}-${name}` : name), text);
}

/** The files of the result: as the lead put them together, or else all that was handed in. */
export function finalFiles(m: Mission): Documents {
  const documents: Documents = new Map();
  for (const { name, text, tasks = [] } of m.final ?? [])
    documents.set(name, page(text, ...tasks.map((task) => workOf(m, task).result?.text?.trim())));
  for (const work of m.final || m.kind === 'code' ? [] : m.works.values())
    if (work.stage !== 'dropped' && work.result?.text) add(documents, '', artifactOf(work), work, work.result.text);
  return documents;
}

export function smmFiles(team: Team, m: Mission): Documents {
  const sections = sectionsOf(team, m);
  const parts = sections.map(({ name, version, text }) => `## ${TITLES[name] ?? name} (version ${version})\n\n${text}`);
  const own = sections.flatMap(({ name, version, text }): [string, string][] => {
    const path = name === 'ledger' ? 'contracts/_ledger' : name;
    return path.startsWith('contracts/') ? [[`${path}.md`, page(`# ${name} (version ${version})`, text)]] : [];
  });
  return new Map([['SMM.md', page('# Shared mental model', ...parts)], ...own]);
}

function verdictPart({ task, owner, verdict, by, evidence, broken, notes }: TaskVerdict): string {
  const facts = [
    `Work of ${owner ?? 'nobody'}, checked by ${by}`,
    ...(broken.length > 0 ? [`Broken: ${broken.join(', ')}`] : []),
    ...(notes.length > 0 ? [`Notes on soft rules: ${notes.join(', ')}`] : []),
  ];
  return [`## ${task}: ${verdict}`, bullets(facts), evidence].join('\n\n');
}

/** Working files are named for their phase, which for the work is 3, their author and their task. */
function workingFiles({ spec, result, diff }: Work): [string, string][] {
  if (!result) return [];
  const stem = `03_${result.by}_${spec.name}`;
  const extension = /\.[^.]+$/.exec(spec.artifact ?? '')?.[0] ?? '.md';
  return diff === undefined
    ? [[stem + extension, result.text ?? page(result.summary)]]
    : [
        [`${stem}.md`, page(result.summary)],
        [`${stem}.diff`, diff],
      ];
}

export function roundFiles(m: Mission, round: number): Documents {
  const verdicts = m.verdicts.slice(m.rounds[round - 2] ?? 0, m.rounds[round - 1]);
  if (verdicts.length === 0) return new Map();
  return new Map([
    [`monitor/round_${round}_report.md`, page(`# Round ${round}`, ...verdicts.map(verdictPart))],
    ...verdicts.flatMap(({ task }) => workingFiles(workOf(m, task))),
  ]);
}

function rubricFile({ by, items }: Judgement): [string, string] {
  const parts = items.map(({ item, met, evidence }) => `## ${met ? 'Met' : 'Not met'}: ${item}\n\n${evidence}`);
  return [`04_${by}_rubric.md`, page('# The rubric', ...parts)];
}

function scorecardPage(card: Scorecard): string {
  const rows = {
    'ACKs verified': `${card.acks_verified} of ${card.acks_required}`,
    'Mean delay of an ACK': `${(card.ack_delay_ms / 1000).toFixed(1)} s`,
    'Drifts fixed': `${card.drifts_fixed} of ${card.drifts_found}`,
    Stalls: card.stalls,
    Backups: card.backups,
    Replans: card.replans,
    'Contract changes': card.contract_changes,
    'Gate attempts': card.gate_attempts,
  };
  const table = (...lines: (string | number)[][]): string =>
    lines
      .toSpliced(1, 0, lines[0]?.map(() => '---') ?? [])
      .map((cells) => `| ${cells.join(' | ')} |`)
      .join('\n');
  const costs = card.members.map(({ name, model_calls, tokens, cost }) => [
    name,
    model_calls,
    tokens,
    `$${(cost / 1e6).toFixed(4)}`,
  ]);
  return page(
    '# Scorecard',
    table(['measure', 'value'], ...Object.entries(rows)),
    table(['member', 'model calls', 'tokens', 'cost'], ...costs),
  );
}

function debriefPage({ run: { debrief, result }, notes }: Mission): string {
  const listing = (title: string, lines: string[] = []): string | false =>
    lines.length > 0 && `## ${title}\n\n${bullets(lines)}`;
  return page(
    `# Debrief: ${result?.status}`,
    result?.reason,
    result?.summary,
    listing('Missing', result?.missing),
    listing('Failing before the mission, and still', result?.excused),
    debrief && `## What was the goal?\n\n${debrief.goal}\n\n## What happened?\n\n${debrief.happened}`,
    debrief && `## Why the difference?\n\n${debrief.why}\n\n## What to keep or change?\n\n${debrief.keep_or_change}`,
    listing('Proposed for the playbook', debrief?.lessons),
    listing('Notes', notes),
  );
}

export function allFiles(team: Team, m: Mission): Documents {
  const { scorecard, judgement } = m.run;
  return new Map([
    ...smmFiles(team, m),
    ...Array.from({ length: m.rounds.length + 1 }, (_, at) => [...roundFiles(m, at + 1)]).flat(),
    ...[...m.works.values()].flatMap(workingFiles),
    ...(judgement ? [rubricFile(judgement)] : []),
    ...(scorecard ? [['monitor/scorecard.md', scorecardPage(scorecard)] as const] : []),
    ['debrief.md', debriefPage(m)],
    ...[...finalFiles(m)].map(([name, text]) => [`final/${name}`, text] as const),
  ]);
}
