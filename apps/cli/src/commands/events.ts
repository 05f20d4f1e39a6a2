import type { Command } from 'commander';
import type { EventView } from '#lib/client';
import { examples, wholeNumber } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { localTime } from '../lists.js';
import { clip, jsonText, oneLine, paint, print, wantsJson } from '../output.js';
import { whenInterrupted } from '../signals.js';

interface EventOptions {
  after: number;
  follow?: boolean;
  chain?: number;
  type?: string;
}

export function addEventsCommand(program: Command): void {
  program
    .command('events <team>')
    .description("print a team's log, one event a line")
    .option('--after <seq>', 'begin after this event', wholeNumber, 0)
    .option('-f, --follow', 'keep printing events as they happen')
    .option('--chain <chain>', "only this chain's", wholeNumber)
    .option('--type <type>', 'only this type, or this noun, such as turn.ended or turn')
    .addHelpText('after', examples('muster events newsroom --follow', 'muster events newsroom --type mention --json'))
    .action(connected(printEvents, ({ follow }) => follow === true));
}

async function printEvents({ client, command }: Session, team: string, options: EventOptions): Promise<void> {
  const { after, follow, chain, type } = options;

  const events = follow
    ? client.follow({ team, after }, whenInterrupted())
    : client.all('event.list', { team, after, limit: 1000 });
  const written = wantsJson(command) ? jsonText : eventLine;
  for await (const event of events) {
    if (!('seq' in event) || (chain !== undefined && event.chain !== chain)) continue;
    if (type === undefined || `${event.type}.`.startsWith(`${type}.`)) print(written(event));
  }
}

function eventLine({ seq, time, type, data }: EventView): string {
  const start = `${String(seq).padStart(5)}  ${localTime(time)}  `;
  const name = oneLine(type).padEnd(20);
  const room = Math.max(20, (process.stdout.columns || Infinity) - start.length - name.length - 2);
  return `${paint('dim', start)}${paint('cyan', name)}  ${clip(jsonText(data), room)}`;
}
