import type { Command } from 'commander';
import type { MusterClient, OfRoutine, RoutineView, SavedRoutine } from '#lib/client';
import { examples, textFrom, wholeNumber } from '../arguments.js';
import { connected, warnIfUnserved, type Session } from '../connection.js';
import { watch } from '../conversation/watch.js';
import { localTime, pageFor, showList } from '../lists.js';
import { facts, oneLine, quoted, table, warn } from '../output.js';

interface Edits {
  name?: string;
  schedule?: string;
  prompt?: string;
  timeZone?: string;
}

const AGENT = 'name or team/name';
const ZONE = "an IANA name, such as Europe/Berlin (default: this machine's)";
const CONTROLS = [
  ['pause', 'keep a routine from firing', 'Paused'],
  ['resume', 'let a paused routine fire again', 'Resumed'],
  ['delete', 'delete a routine', 'Deleted'],
] as const;

/** The server's default is UTC, but whoever types "9am" means their own. */
function ownZone(): string {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions() as { timeZone?: string };
  return timeZone && timeZone !== 'Etc/Unknown' ? timeZone : 'UTC';
}

function inZone(iso: string, timeZone: string): string {
  const time = new Date(iso);
  const day = time.toLocaleDateString('en-US', { timeZone, weekday: 'short' });
  return `${day} ${time.toLocaleString('sv-SE', { timeZone })}`;
}

async function ofRoutine(client: MusterClient, address: string, routine: string): Promise<OfRoutine> {
  const { team, agent } = await client.call('agent.find', { address });
  return { team, agent, routine };
}

function routineText(routine: SavedRoutine & Partial<RoutineView>): string {
  const { label, team, schedule, time_zone, upcoming, prompt, paused, status, failures, last_run: last } = routine;
  return facts({
    routine: label,
    team,
    status: status ?? (paused ? 'paused' : undefined),
    schedule: `${schedule} (${time_zone})`,
    [paused ? 'if resumed' : 'next']: upcoming.map((iso) => inZone(iso, time_zone)).join('\n'),
    'last run': last && [inZone(last.started_at, time_zone), last.status, last.reason].filter(Boolean).join(' · '),
    failures: failures ? `${failures} in a row` : undefined,
    prompt,
  });
}

function showSaved(session: Session, routine: SavedRoutine): void {
  session.show(routine, () => routineText(routine));
  if (!routine.paused && !session.url()) warn('Routines fire only while a server runs. Start one: muster serve');
}

export function addRoutineCommands(program: Command): void {
  const routines = program
    .command('routine')
    .description('give agents prompts on a schedule')
    .addHelpText(
      'after',
      examples(
        'muster routine create scout digest "weekdays at 9am" "Sum up the news on batteries"',
        'muster routine create newsroom/editor reminder "in 30m" "Ask me how the draft is going"',
        'muster routine preview "30 2 * * *" --time-zone Europe/Berlin',
        'muster routine history scout digest',
      ),
    );
  const one = (name: string, description: string): Command =>
    routines
      .command(name)
      .description(description)
      .argument('<agent>', AGENT)
      .argument('<routine>', "the routine's name");

  routines
    .command('list')
    .description("list all routines, or one agent's")
    .argument('[agent]', AGENT)
    .option('--team <team>', "only this team's")
    .action(
      connected(async (session, address: string | undefined, options: { team?: string }) => {
        const { client } = session;
        const { team, agent }: { team?: string; agent?: string } =
          address === undefined ? options : await client.call('agent.find', { address });
        const pages =
          team === undefined
            ? client.all('routine.overview', pageFor(session))
            : client.all('routine.list', { team, agent });
        return showList(session, pages, 'No routines. Make one with: muster routine create', {
          routine: ({ label }) => label,
          team: (routine) => routine.team,
          status: ({ status }) => status,
          next: ({ paused, upcoming: [next] }) => (paused ? '' : localTime(next ?? null)),
          'last run': ({ last_run }) => last_run?.status,
          schedule: ({ schedule, time_zone }) => `${schedule} (${time_zone})`,
        });
      }),
    );

  one('create', 'make a routine, and show its next firings')
    .argument('<schedule>', 'five-field cron, "every 2h", "weekdays at 9am", "in 30m" or an ISO time')
    .argument('<prompt>', 'what the agent is to do (- reads standard input)')
    .option('--time-zone <zone>', ZONE)
    .option('--paused', 'do not let it fire yet')
    .action(
      connected(
        async (
          session,
          address: string,
          name: string,
          schedule: string,
          given: string,
          options: Edits & { paused?: boolean },
        ) => {
          const { team, agent } = await ofRoutine(session.client, address, name);
          const { timeZone: time_zone = ownZone(), paused } = options;
          const routine = { team, agent, name, schedule, prompt: await textFrom(given), time_zone, paused };
          showSaved(session, await session.client.call('routine.create', routine));
        },
      ),
    );

  one('get', 'show a routine').action(
    connected(async ({ client, show }, address: string, name: string) => {
      const routine = await client.call('routine.get', await ofRoutine(client, address, name));
      show(routine, () => routineText(routine));
    }),
  );

  one('edit', 'change a routine')
    .option('--name <name>', 'a new name')
    .option('--schedule <schedule>', 'a new schedule')
    .option('--prompt <text>', 'a new prompt (- reads standard input)')
    .option('--time-zone <zone>', 'an IANA name, such as Europe/Berlin')
    .action(
      connected(async (session, address: string, name: string, { timeZone, prompt, ...rest }: Edits) => {
        const edits = { ...rest, time_zone: timeZone, prompt: prompt && (await textFrom(prompt)) };
        const routine = await ofRoutine(session.client, address, name);
        showSaved(session, await session.client.call('routine.update', { ...routine, ...edits }));
      }),
    );

  for (const [verb, description, done] of CONTROLS) {
    one(verb, description).action(
      connected(async ({ client, show }, address: string, name: string) =>
        show(
          await client.call(`routine.${verb}`, await ofRoutine(client, address, name)),
          () => `${done} ${oneLine(name)}.`,
        ),
      ),
    );
  }

  one('run', 'run a routine now, and watch it')
    .option('--no-watch', 'return as soon as it has begun')
    .action(
      connected(
        async (session, address: string, name: string, options: { watch: boolean }) => {
          const { team, ...routine } = await ofRoutine(session.client, address, name);
          const { chain } = await session.client.call('routine.run', { team, ...routine });
          if (options.watch) return watch(session, { team, chain, isMine: true });
          session.show({ chain }, () => `It has begun. Follow it with: muster chat watch ${quoted(team)} ${chain}`);
          warnIfUnserved(session);
        },
        (options) => options.watch === true,
      ),
    );

  one('history', "list a routine's runs, the latest first")
    .option('--limit <count>', 'how many, up to 1000', wholeNumber, 20)
    .action(
      connected(async ({ client, show }, address: string, name: string, { limit }: { limit: number }) => {
        const page = await client.call('routine.history', { ...(await ofRoutine(client, address, name)), limit });
        const rows = page.items.map(({ started_at, status, manual, chain, result, reason }) => [
          localTime(started_at),
          manual ? `${status} (by hand)` : status,
          String(chain ?? ''),
          result ?? reason,
        ]);
        show(page, () => table(['started', 'status', 'chain', 'result'], rows, 'No run has ended yet.'));
      }),
    );

  routines
    .command('preview <schedule>')
    .description('show when a schedule would fire')
    .option('--time-zone <zone>', ZONE)
    .option('--after <time>', 'an ISO time to count from (default: now)')
    .option('--count <count>', 'how many firings', wholeNumber, 3)
    .action(
      connected(async ({ client, show }, schedule: string, options: Edits & { after?: string; count: number }) => {
        const { timeZone: time_zone = ownZone(), after, count } = options;
        const firings = await client.call('schedule.preview', { schedule, time_zone, after, count });
        show(firings, () => firings.items.map((iso) => `${inZone(iso, time_zone)} ${oneLine(time_zone)}`).join('\n'));
      }),
    );
}
