import type { Change, Diff, Moment } from '#lib/api';
import { clip, count, oneLine, paint, table, type Cell } from '../output.js';
import { wrapped } from '../wrapping.js';
import { moment } from './timeline.js';

/** `--json` has every value whole. */
const WIDEST_VALUE = 200;

function brief(value: unknown): string {
  return clip(oneLine(JSON.stringify(value).slice(0, 4 * WIDEST_VALUE)), WIDEST_VALUE);
}

function section(title: string, headings: string[], rows: Cell[][]): string[] {
  return rows.length === 0 ? [] : ['', paint('bold', title), table(headings, rows)];
}

export function momentText(team: Moment): string {
  const when = `at event ${team.seq}, ${moment(team.time)}`;
  if (team.name === null) return `There was no such team ${when}.`;
  const { members, chains, gates, cooldowns, tasks, state } = team;
  return [
    `${paint('bold', oneLine(team.name))} ${when}${team.paused ? paint('yellow', ' (paused)') : ''}`,
    paint('dim', `${count(team.spent, 'token')} spent that day so far`),
    ...section(
      'Members',
      ['name', 'model', 'doing'],
      members.flatMap(({ name, model, doing, paused }) => {
        const [first = 'idle', ...more] = paused ? ['paused', ...doing] : doing;
        return [[name, model ?? 'default', first], ...more.map((line) => ['', '', line])];
      }),
    ),
    ...section(
      'Open chains',
      ['id', 'thread', 'turns', 'status'],
      chains.map(({ id, thread, turns, status }) => [String(id), thread, turns, status]),
    ),
    ...section(
      'Waiting for approval',
      ['id', 'agent', 'tool', 'arguments'],
      gates.map((gate) => [String(gate.id), gate.agent, gate.tool, brief(gate.arguments)]),
    ),
    ...section(
      'Cooldowns',
      ['edge', 'thread', 'until', 'deferred'],
      cooldowns.map(({ from, to, thread, until, deferred }) => [`${from} → ${to}`, thread, moment(until), deferred]),
    ),
    ...section(
      'Tasks',
      ['id', 'status', 'owner', 'waits for', 'subject'],
      tasks.map((task) => [String(task.id), task.status, task.owner, task.blocked_by.join(', '), task.subject]),
    ),
    ...section(
      'State',
      ['key', 'version', 'by', 'value'],
      state.map(({ key, thread, version, by, value }) => [
        thread ? `${key} (in ${thread})` : key,
        version,
        by,
        brief(value),
      ]),
    ),
  ].join('\n');
}

function changeLines({ name, before, after }: Change): string[] {
  const only = before && after ? undefined : (before ?? after);
  if (only) {
    const said = Object.entries(only).filter(([, value]) => value !== false && JSON.stringify(value) !== '[]');
    const fields = said.map(([field, value]) => `${oneLine(field)} ${brief(value)}`).join(', ');
    const head = after ? paint('green', `+ ${oneLine(name)}`) : paint('red', `- ${oneLine(name)}`);
    return [`  ${head}`, `      ${wrapped(fields, 6)}`];
  }
  const [old, now] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
  const side = (values: typeof old, field: string): string => (values.has(field) ? brief(values.get(field)) : 'none');
  return [
    `  ${paint('yellow', `~ ${oneLine(name)}`)}`,
    ...[...new Set([...old.keys(), ...now.keys()])].map(
      (field) => `      ${wrapped(`${oneLine(field)} ${side(old, field)} → ${side(now, field)}`, 6)}`,
    ),
  ];
}

export function diffText({ from, to, changes }: Diff): string {
  if (changes.length === 0) return `Nothing differs between event ${from} and event ${to}.`;
  const lines = changes.flatMap((change, at) => {
    const title = change.section.replace(/^./, (letter) => letter.toUpperCase());
    return [...(change.section === changes[at - 1]?.section ? [] : ['', paint('bold', title)]), ...changeLines(change)];
  });
  return [`${paint('bold', count(changes.length, 'change'))} from event ${from} to event ${to}`, ...lines].join('\n');
}
