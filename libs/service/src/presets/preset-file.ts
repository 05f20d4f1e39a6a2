import {
  describePath,
  inspect,
  MOST_PRESET_BYTES,
  PRESET_FORMAT,
  PresetContents,
  teamFileProblems,
  type RoomFile,
} from '#lib/api';
import { asText } from '#lib/files';
import { canonicalJson, excerpt, isJsonObject, parseJson } from '#lib/json';
import { digest } from '#lib/log';
import { Refusal } from '#lib/rules';
import { DEFAULT_TEAM, fitInMemory, fold, MEMORY_LIMIT, type Caps, type Problem } from '#lib/team';
import type { MusterOptions } from '../options.js';

type Limits = Pick<MusterOptions, 'caps' | 'fileBytes'>;

/** A preset's contents, checked, with the one file that they are stored and exported as. */
export interface Frozen {
  contents: PresetContents;
  digest: string;
  file: Buffer;
}

/** Parsed, a value takes twenty times the room that it can be written in. */
const MOST_VALUES = 1_000_000;

function digestOf(contents: object): string {
  return digest(canonicalJson(contents));
}

function requireSize(bytes: number, { fileBytes = MOST_PRESET_BYTES }: Limits): void {
  if (bytes <= fileBytes) return;
  throw new Refusal('over_limit', `A preset has at most ${fileBytes} bytes, and this one has ${bytes}.`);
}

/** Counts the brackets and commas outside strings, so that it need not parse. */
function requireFewValues(json: string): string {
  for (let at = 0, values = 0, inString = false; at < json.length; at++) {
    const mark = json[at];
    if (mark === '\\') at++;
    else if (mark === '"') inString = !inString;
    else if (!inString && (mark === ',' || mark === '[' || mark === '{') && ++values > MOST_VALUES)
      throw new Refusal('over_limit', `A preset has at most ${MOST_VALUES} values.`);
  }
  return json;
}

/** What is published and what is imported pass the same checks, so every stored preset can be installed. */
export function freeze(given: object, limits: Limits): Frozen {
  const { value: contents, problems } = inspect(PresetContents, given);
  if (problems.length === 0) problems.push(...contentProblems(contents, limits.caps));
  if (problems.length > 0) {
    const causes = problems.slice(0, 20).map(({ path, message }) => `${describePath(path)} ${message}`);
    throw new Refusal('invalid', `This is not a valid preset: ${causes.join(' ')}`);
  }
  const sum = digestOf(contents);
  const json = JSON.stringify({ format: PRESET_FORMAT, digest: sum, ...contents }, null, 2);
  const file = Buffer.from(`${requireFewValues(json)}\n`);
  requireSize(file.length, limits);
  return { contents, digest: sum, file };
}

function contentProblems({ team, memory }: PresetContents, caps: Partial<Caps> | undefined): Problem[] {
  const problems = teamFileProblems(team, caps).map(({ path, message }) => ({ path: ['team', ...path], message }));
  if (fold(team.name) === DEFAULT_TEAM) problems.push({ path: ['team', 'name'], message: 'must not be "default".' });
  const members = new Set(team.agents?.map(({ name }) => fold(name)));
  for (const [at, { agent, notes }] of memory.entries()) {
    if (!members.has(fold(agent)))
      problems.push({ path: ['memory', at, 'agent'], message: `${JSON.stringify(agent)} is not a member.` });
    if (!fitInMemory(notes)) problems.push({ path: ['memory', at], message: `has more than ${MEMORY_LIMIT}.` });
  }
  for (const [at, room] of (team.rooms ?? []).entries()) {
    if (seatsOutsiders(room)) problems.push({ path: ['team', 'rooms', at], message: 'seats a bot outside the team.' });
  }
  return problems;
}

/** Such a seat would name one of the installer's bots or peers. */
export function seatsOutsiders({ members }: RoomFile): boolean {
  return members.some((address) => /[/:]/.test(address));
}

/** Reads a file that may come from anywhere. */
export function readPresetFile(file: Uint8Array, limits: Limits): Frozen {
  requireSize(file.length, limits);
  const text = asText(file);
  if (text === undefined)
    throw new Refusal('invalid', 'The file is not UTF-8 text: it is damaged, or no preset. Export it again.');
  const parsed = parseJson(requireFewValues(text));
  if ('problem' in parsed)
    throw new Refusal(
      'invalid',
      `The file ${parsed.problem}: it is damaged, cut short or no preset. Export it again, or for a team file run: muster team apply.`,
    );
  if (!isJsonObject(parsed.value) || typeof parsed.value.format !== 'string')
    throw new Refusal('invalid', 'The file is no preset: it has no "format". For a team file, run: muster team apply.');
  const { format, digest: stated, ...contents } = parsed.value;
  if (format !== PRESET_FORMAT) {
    const found = JSON.stringify(excerpt(format, 60));
    throw new Refusal('invalid', `The file has the format ${found}, and this server reads "${PRESET_FORMAT}".`);
  }
  if (stated !== undefined && stated !== digestOf(contents)) {
    throw new Refusal(
      'invalid',
      'The file does not match its digest, so it was damaged or changed. If you edited it, remove its "digest" line.',
    );
  }
  return freeze(contents, limits);
}

/** For a file that `freeze` wrote. */
export function contentsOf(file: Buffer): PresetContents {
  const { team, memory } = JSON.parse(file.toString()) as PresetContents;
  return { team, memory };
}
