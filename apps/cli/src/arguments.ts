import { buffer } from 'node:stream/consumers';
import { InvalidArgumentError } from 'commander';
import type { Json, JsonObject } from '#lib/json';
import { UsageError } from './failure.js';

export function wholeNumber(given: string): number {
  if (!/^\d{1,15}$/.test(given)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(given);
}

export function wholeNumbers(given: string, earlier: number[] = []): number[] {
  return [...earlier, ...given.split(',').map((part) => wholeNumber(part.trim()))];
}

export function portNumber(given: string): number {
  if (wholeNumber(given) > 65535) throw new InvalidArgumentError('A port is at most 65535.');
  return Number(given);
}

export function amountOfDollars(given: string): number {
  if (!/^(\d{1,9}(\.\d{1,6})?|\.\d{1,6})$/.test(given))
    throw new InvalidArgumentError('It must be dollars with at most six decimals, such as 20 or 0.25.');
  return Number(given);
}

export function jsonValue(given: string): Json {
  try {
    return JSON.parse(given, (_, value: Json) => {
      // It would be sent as null.
      if (value === Infinity || value === -Infinity) throw new RangeError('a number is out of range');
      return value;
    }) as Json;
  } catch (error) {
    throw new InvalidArgumentError(`It must be JSON: ${(error as Error).message}.`);
  }
}

export function jsonObject(given: string): JsonObject {
  const value = jsonValue(given);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError('It must be a JSON object, such as {"key": "value"}.');
}

export async function standardInput(): Promise<string> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding.js');
  const text = legacyHookDecode(await buffer(process.stdin));
  if (text.includes('\ufffd')) throw new UsageError('Standard input is not UTF-8 text. Convert it first.');
  return text.replace(/\r?\n$/, '');
}

/** The argument itself, or standard input if it is `-`. */
export function textFrom(argument: string): Promise<string> {
  return argument === '-' ? standardInput() : Promise.resolve(argument);
}

/** For `addHelpText('after', …)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
