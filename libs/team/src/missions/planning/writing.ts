import type { TeamDecision } from '../../team.js';
import { record } from '../course.js';
import { workOf, type Mission, type TaskSpec } from '../mission.js';
import { bullets, contractSection, findSection, writeSection } from '../smm.js';
import { LEAD } from '../vocabulary.js';
import { mirror } from '../work/moves.js';
import type { Model } from './schemas.js';

/** The text of each section that the lead has given. */
export function textsOf({ glossary, facts, risks, style, decision_rights, contracts = [] }: Model): [string, string][] {
  const texts = {
    glossary,
    facts,
    risks,
    style: style && bullets(style.map(({ name, rule, hard }) => `${name} (${hard ? 'hard' : 'soft'}): ${rule}`)),
    rights: decision_rights && bullets(decision_rights.map(({ topic, holder }) => `${topic}: ${holder}`)),
    ...Object.fromEntries(contracts.map(({ name, text }) => [contractSection(name), text])),
  };
  return Object.entries(texts).flatMap(([name, text]): [string, string][] =>
    text === undefined ? [] : [[name, text]],
  );
}

export function writeModel(d: TeamDecision, model: Model): void {
  const written = new Set(textsOf(model).flatMap(([name, text]) => (writeSection(d, name, text, LEAD) ? name : [])));
  const style = model.style?.map(({ name, hard }): [string, boolean] => [name, hard]);
  const rights = model.decision_rights?.map(({ topic, holder }): [string, string] => [topic.toLowerCase(), holder]);
  if (style ?? rights) record(d, 'mission.ruled', { style, rights });
  for (const { name: contract } of model.contracts ?? []) {
    const { name = '', version = 0 } = findSection(d.state, contractSection(contract)) ?? {};
    if (written.has(name)) record(d, 'mission.contracted', { contract, version });
  }
}

/** Puts a task on the team's board, or changes it there. */
export function defineTask(d: TeamDecision, m: Mission, spec: TaskSpec): void {
  const old = m.named.get(spec.name);
  const id = old?.id ?? d.state.tasks.count + 1;
  const { subject, description, after } = spec;
  const blocked_by = after?.map((name) => workOf(m, name).id);
  const isRelinked = old !== undefined && after !== old.spec.after;
  if (!old) record(d, 'task.created', { task: id, subject, description, blocked_by, by: LEAD });
  record(d, 'mission.task_defined', { ...spec, id });
  mirror(d, workOf(m, spec.name), isRelinked ? blocked_by : undefined);
}
