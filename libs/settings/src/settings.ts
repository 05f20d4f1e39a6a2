import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { parseJson, type Json } from '#lib/json';

export type Environment = Record<string, string | undefined>;

/** The server cannot start as it is configured. The message names the setting, and says what to change. */
export class SettingError extends Error {
  override readonly name = 'SettingError';
}

/** A whole number, or undefined if the variable is not set. */
export function wholeFrom(env: Environment, variable: string): number | undefined {
  return numberFrom(env, variable, /^\d{1,15}$/, 'a whole number');
}

/** The same, where 0 would make no sense. */
export function countFrom(env: Environment, variable: string): number | undefined {
  return numberFrom(env, variable, /^[1-9]\d{0,8}$/, 'a whole number above 0');
}

export function isOn(env: Environment, variable: string): boolean {
  const value = env[variable]?.trim() || 'false';
  if (value === 'true' || value === 'false') return value === 'true';
  throw new SettingError(`${variable} must be true or false, not ${JSON.stringify(value)}.`);
}

export function listFrom(env: Environment, variable: string): string[] {
  return env[variable]?.split(/[\s,]+/).filter(Boolean) ?? [];
}

/** What is in the JSON file that `variable` names. */
export function readJsonFile(variable: string, path: string): Json {
  let text: string;
  try {
    text = legacyHookDecode(readFileSync(path));
  } catch (cause) {
    throw new SettingError(`${variable} names a file that cannot be read: ${(cause as Error).message}`, { cause });
  }
  if (text.includes('\ufffd')) throw new SettingError(`${path} (${variable}) is not UTF-8 text. Save it as UTF-8.`);
  const parsed = parseJson(text);
  if ('problem' in parsed)
    throw new SettingError(
      `${path} (${variable}) ${parsed.problem}. JSON has no comments and no comma after a last item.`,
    );
  return parsed.value;
}

function numberFrom(env: Environment, variable: string, form: RegExp, wanted: string): number | undefined {
  const value = env[variable]?.trim();
  if (!value) return undefined;
  if (form.test(value)) return Number(value);
  throw new SettingError(`${variable} must be ${wanted}, not ${JSON.stringify(value)}.`);
}
