import { CommanderError } from 'commander';
import { MusterError } from '#lib/client';
import { jsonText, paint, safe } from './output.js';

/** The command cannot do its work. The message says why, and what to do. Exits with 1. */
export class Failure extends Error {
  override readonly name: string = 'Failure';
}

/** The command was called wrongly. Exits with 2. */
export class UsageError extends Failure {
  override readonly name = 'UsageError';
}

/** By name, because the modules that define most of them are slow to load. */
const EXIT_CODES: Record<string, number> = {
  Failure: 1,
  MusterError: 1,
  Refusal: 1,
  StoreLocked: 1,

  SettingError: 2,
  TeamFileError: 2,
  UsageError: 2,
};

/** Says what went wrong on standard error, and gives the exit code. Only a bug gets a stack trace. */
export function report(thrown: unknown, asJson = false): number {
  if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : 2;
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const refused = error instanceof MusterError ? error : undefined;
  const exitCode = refused?.code === 'invalid' ? 2 : (EXIT_CODES[error.name] ?? 1);
  const expected = error.name in EXIT_CODES || 'code' in error;
  const detail = (!expected && error.stack) || error.message;
  const problem = refused?.problem ?? { code: exitCode === 2 ? 'invalid' : 'failed', detail };
  const text = asJson ? jsonText({ error: problem }) : `${paint('red', 'error:', process.stderr)} ${safe(detail)}`;
  process.stderr.write(`${text}\n`);
  return exitCode;
}
