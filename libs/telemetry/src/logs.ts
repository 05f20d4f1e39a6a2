import { levels, pino, stdTimeFunctions, type Logger } from 'pino';
import { SettingError, type Environment } from '#lib/settings';

const LEVELS = [...Object.keys(levels.values), 'silent'];

/** A line of JSON for each entry, or a readable line on a terminal. Standard output is left to the command. */
export async function createLogger(
  env: Environment,
  output: NodeJS.WritableStream & { isTTY?: boolean } = process.stderr,
): Promise<Logger> {
  const level = env.MUSTER_LOG_LEVEL?.trim().toLowerCase() || 'info';
  if (!LEVELS.includes(level)) {
    throw new SettingError(`MUSTER_LOG_LEVEL must be one of ${LEVELS.join(', ')}, not ${JSON.stringify(level)}.`);
  }
  const options = {
    level,
    base: { node: env.MUSTER_NODE },
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!output.isTTY) return pino(options, output);
  const { prettyFactory } = await import('pino-pretty');
  const readable = prettyFactory({ singleLine: true, colorize: !env.NO_COLOR, translateTime: 'SYS:HH:MM:ss' });
  return pino(options, { write: (line) => output.write(readable(JSON.parse(line, harmless))) });
}

/** An error may quote a user or a model, whose control characters must not reach the terminal. */
function harmless(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/[^\P{Cc}\n]/gu, '\ufffd') : value;
}
