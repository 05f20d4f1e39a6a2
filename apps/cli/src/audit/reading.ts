import type { Command } from 'commander';
import { examples, wholeNumber } from '../arguments.js';
import { UsageError } from '../failure.js';
import { show } from '../output.js';
import { printLog } from './log.js';
import { diffText, momentText } from './moments.js';
import { promptText } from './prompts.js';
import { reading } from './source.js';
import { causesText } from './timeline.js';

export const POINT = "an event's number, or a time such as 2027-01-31T09:30 (UTC unless it has an offset)";

function eventNumber(given = ''): number {
  if (!/^[1-9]\d{0,14}$/.test(given))
    throw new UsageError(`${JSON.stringify(given)} is not an event's number. "muster audit log" shows them.`);
  return Number(given);
}

export function addReadingCommands(audit: Command): void {
  reading(audit, 'log', [], printLog)
    .description('the events, as a timeline')
    .option('--agent <name>', 'only what this member did, or what was addressed to it')
    .option('--type <types>', 'only these types or nouns, with commas, such as turn,state.written')
    .option('--chain <id>', 'only this chain', wholeNumber)
    .option('--since <point>', POINT)
    .option('--until <point>', 'the same, for the end')
    .option('--all', 'also show bookkeeping, such as each call to a model')
    .option('-f, --follow', 'keep printing events as they happen')
    .addHelpText(
      'after',
      examples(
        'muster audit log newsroom --agent editor --follow',
        'muster audit log --file newsroom.jsonl --type state',
      ),
    );

  reading(audit, 'show', [], async (source, _, { at }: { at?: string }, command) => {
    const moment = await source.ask('audit.show', { at });
    show(command, moment, () => momentText(moment));
  })
    .description('the team as it was at an event or a time')
    .option('--at <point>', `${POINT} (default: now)`)
    .addHelpText('after', examples('muster audit show newsroom --at 42'));

  reading(audit, 'diff', ['<from>', '[to]'], async (source, [from = '', to], _, command) => {
    const diff = await source.ask('audit.diff', { from, to });
    show(command, diff, () => diffText(diff));
  })
    .description('what changed between two events or times')
    .addHelpText('after', examples('muster audit diff newsroom 20 42', 'muster audit diff newsroom 2027-01-31'));

  reading(audit, 'why', ['<event>'], async (source, [seq], _, command) => {
    const causes = await source.ask('audit.why', { seq: eventNumber(seq) });
    show(command, causes, () => causesText(causes));
  })
    .description('the causes of an event, and the rule that stopped a mention')
    .addHelpText('after', examples('muster audit why newsroom 42'));

  reading(audit, 'prompt', ['<event>'], async (source, [seq], _, command) => {
    const prompt = await source.ask('audit.prompt', { seq: eventNumber(seq) });
    show(command, prompt, () => promptText(prompt));
    if (!prompt.matches) process.exitCode = 1;
  })
    .description('what the model was sent for an answer, or for a message that it wrote')
    .addHelpText('after', examples('muster audit prompt newsroom 42'));
}
