import { createInterface } from 'node:readline';
import { Failure, UsageError } from './failure.js';
import { paint } from './output.js';

/** Shows what is at stake, which must be safe text, and returns only if the person at the terminal agrees. */
export async function confirm(shown: string, question: string): Promise<void> {
  process.stderr.write(`${shown}\n\n`);
  if (!process.stdin.isTTY) throw new UsageError('Nothing was done. If this is what you want, add --yes.');
  process.stderr.write(`${paint('bold', `${question} [y/N]`, process.stderr)} `);
  const input = createInterface({ input: process.stdin, terminal: false });
  const answer = await input[Symbol.asyncIterator]().next();
  input.close();
  if (answer.done || !/^y(es)?$/i.test(answer.value.trim())) throw new Failure('Nothing was done.');
}
