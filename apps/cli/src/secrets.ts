import { createInterface } from 'node:readline';
import { standardInput } from './arguments.js';
import { UsageError } from './failure.js';

export interface KeySource {
  keyEnv?: string;
  keyStdin?: boolean;
}

/** A key is never an argument, because those are kept in the shell's history and shown in the list of processes. */
export async function readKey({ keyEnv, keyStdin }: KeySource): Promise<string | undefined> {
  if (keyEnv !== undefined) {
    const key = process.env[keyEnv]?.trim();
    // The name is not repeated, since it may be the key itself, given by mistake.
    if (!key) throw new UsageError('The variable that --key-env names is not set. Give its name, without a $.');
    return key;
  }
  if (!keyStdin) return undefined;
  const key = (await (process.stdin.isTTY ? askUnseen('Key (not shown): ') : standardInput())).trim();
  if (!key) throw new UsageError('No key was given on standard input.');
  return key;
}

/** In terminal mode, readline does the echoing, and here it has nowhere to echo to. */
function askUnseen(question: string): Promise<string> {
  const input = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(question);
  return new Promise<string>((resolve) => input.once('line', resolve).once('close', () => resolve(''))).finally(() => {
    input.close();
    process.stderr.write('\n');
  });
}
