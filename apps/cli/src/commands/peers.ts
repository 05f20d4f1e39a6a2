import type { Command } from 'commander';
import type { Expose, ExposureView, MusterClient, PeerRun } from '#lib/client';
import { examples, standardInput, textFrom, wholeNumber } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { Failure, UsageError } from '../failure.js';
import { collect, localTime, showList } from '../lists.js';
import { facts, oneLine, quoted, safe, shownOnce, warn } from '../output.js';
import { readKey, type KeySource } from '../secrets.js';

const LONGEST_WAIT = 300;
const TEXT = 'default: standard input';

function textOf(argument: string | undefined): Promise<string> {
  if (argument !== undefined) return textFrom(argument);
  if (process.stdin.isTTY) throw new UsageError('Give the text as an argument, or on standard input.');
  return standardInput();
}

async function outcomeOf(client: MusterClient, name: string, run: string, seconds: number): Promise<PeerRun> {
  for (let left = seconds; ; left -= LONGEST_WAIT) {
    const found = await client.call('peer.status', { name, run, wait: Math.min(left, LONGEST_WAIT) });
    if (found.status !== 'running' || left <= LONGEST_WAIT) return found;
  }
}

function showRun({ show }: Session, found: PeerRun): void {
  show(found, () => [facts({ run: found.run, status: found.status }), safe(found.text)].filter(Boolean).join('\n\n'));
}

async function* exposures(client: MusterClient, only: string | undefined): AsyncGenerator<ExposureView> {
  for await (const { name: team } of only === undefined ? client.all('team.list', { exposed: true }) : [{ name: only }])
    yield* client.all('exposure.list', { team });
}

export function addPeerCommands(program: Command): void {
  const peers = program
    .command('peer')
    .description('talk to agents elsewhere over A2A, and let them talk to yours')
    .addHelpText(
      'after',
      examples(
        'muster peer expose scout --to lab',
        'muster peer add hq --url https://hq.example/a2a/5f0c2a9e41d7b386/ --key-env HQ_KEY',
        'muster peer dm hq "What is new?"',
        'muster peer run hq < brief.md',
      ),
    );
  addDirectoryCommands(peers);
  addRunCommands(peers);
  addExposureCommands(peers);
}

function addDirectoryCommands(peers: Command): void {
  peers
    .command('add <name>')
    .description('add a peer, or change its address or key')
    .requiredOption('--url <url>', "the agent's address, or that of its card")
    .option('--key <key>', 'its key; the next two keep it out of the shell history')
    .option('--key-env <variable>', 'take the key from this variable')
    .option('--key-stdin', 'take the key from standard input')
    .action(
      connected(async ({ client, show }, name: string, options: KeySource & { url: string; key?: string }) => {
        const key = options.key ?? (await readKey(options));
        const added = await client.call('peer.add', { name, url: options.url, key });
        const card = added.agent === undefined ? '' : `, whose card says "${added.agent}"`;
        show(added, () => oneLine(`Saved ${name}${card}. Bots reach it as peer:${name}.`));
        if (added.problem) warn(oneLine(added.problem));
      }),
    );

  peers
    .command('list')
    .description('list the peers')
    .action(
      connected((session) =>
        showList(session, session.client.all('peer.list', {}), 'No peers.', {
          name: (peer) => peer.name,
          key: (peer) => (peer.has_key ? 'yes' : 'no'),
          added: (peer) => localTime(peer.created_at),
          url: (peer) => peer.url,
        }),
      ),
    );

  peers
    .command('remove <name>')
    .description('forget a peer and its key')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('peer.remove', { name }), () => oneLine(`Removed ${name}.`)),
      ),
    );
}

function addRunCommands(peers: Command): void {
  peers
    .command('dm <name>')
    .argument('[text]', TEXT)
    .description('write to a peer, and wait for its answer')
    .option('--conversation <name>', 'the conversation to go on with', 'dm')
    .option('--wait <seconds>', 'how long to wait', wholeNumber, 120)
    .action(
      connected(
        async (
          { client, show },
          name: string,
          text: string | undefined,
          options: { conversation: string; wait: number },
        ) => {
          const started = await client.call('peer.run', {
            name,
            text: await textOf(text),
            conversation: options.conversation,
          });
          const { run = '' } = started;
          const later = `Ask again with: muster peer status ${quoted(name)} ${quoted(run)}`;
          const found =
            started.status !== 'running'
              ? started
              : await outcomeOf(client, name, run, options.wait).catch((error: Error) => {
                  throw new Failure(`${error.message}\nIt has taken the message. ${later}`);
                });
          if (found.status === 'running') throw new Failure(`${name} has not answered yet. ${later}`);
          if (found.status === 'failed' || found.status === 'stopped')
            throw new Failure(`The run at ${name} ended as ${found.status}. ${found.text}`);
          show(found, () => safe(found.text) || oneLine(`${name} had nothing to say.`));
        },
      ),
    );

  peers
    .command('run <name>')
    .argument('[text]', TEXT)
    .description("give a peer a task, and print the run's ID")
    .option('--conversation <name>', 'the conversation to go on with (default: a new one)')
    .action(
      connected(
        async (session, name: string, text: string | undefined, { conversation }: { conversation?: string }) => {
          const started = await session.client.call('peer.run', { name, text: await textOf(text), conversation });
          if (started.run === undefined) showRun(session, started);
          else session.show(started, () => oneLine(started.run ?? ''));
        },
      ),
    );

  peers
    .command('status <name> <run>')
    .description('show how a run stands, with its answer')
    .option('--wait <seconds>', 'wait this long for it to end', wholeNumber, 0)
    .action(
      connected(async (session, name: string, run: string, { wait }: { wait: number }) =>
        showRun(session, await outcomeOf(session.client, name, run, wait)),
      ),
    );

  peers
    .command('stop <name> <run>')
    .description('stop a run')
    .action(
      connected(async (session, name: string, run: string) =>
        showRun(session, await session.client.call('peer.stop', { name, run })),
      ),
    );
}

function addExposureCommands(peers: Command): void {
  peers
    .command('expose')
    .argument('[agent]', 'a bot, as name or team/name')
    .description('let one peer give tasks to a bot or a team, and print its key once')
    .requiredOption('--to <peer>', 'a name for whoever gets the key')
    .option('--team <team>', 'a whole team, with its state and tasks, in place of a bot')
    .option('--memory', 'let the agents read and write their memory for this peer')
    .option('--tools', 'let the agents use their own tools, and with them their workspace')
    .option('--rate <tasks>', 'tasks a minute, and open at once (default: 20)', wholeNumber)
    .action(
      connected(
        async (session, address: string | undefined, options: Partial<Omit<Expose, 'peer'>> & { to: string }) => {
          const { client, show } = session;
          const { to: peer, team = '', ...terms } = options;
          if ((address === undefined) === (team === ''))
            throw new UsageError('Name either a bot, or a team with --team.');
          const place = address === undefined ? { team } : await client.call('agent.find', { address });
          const exposed = await client.call('exposure.create', { ...place, peer, ...terms });
          const url = (session.url()?.replace(/\/$/, '') ?? 'http://HOST:PORT') + exposed.path;
          const done = `Exposed ${exposed.agent ?? exposed.team} to ${peer} at ${url}`;
          show({ ...exposed, url }, () => shownOnce(done, 'Its key', exposed.key));
        },
      ),
    );

  peers
    .command('exposed [team]')
    .description('list what is exposed, and to whom')
    .action(
      connected((session, team: string | undefined) =>
        showList(session, exposures(session.client, team), 'Nothing is exposed.', {
          id: (line) => line.id,
          team: (line) => line.team,
          agent: (line) => line.agent ?? '(all)',
          to: (line) => line.peer,
          with: ({ memory, tools }) => [memory && 'memory', tools && 'tools'].filter(Boolean).join(', '),
          rate: (line) => `${line.rate}/min`,
        }),
      ),
    );

  peers
    .command('unexpose <id>')
    .description('end an exposure: its key stops working, and its open tasks are stopped')
    .action(
      connected(async ({ client, show }, id: string) => {
        const found = (await collect(exposures(client, undefined))).find((line) => line.id === id);
        if (!found) throw new Failure(`No exposure ${JSON.stringify(id)}. List them with: muster peer exposed`);
        show(await client.call('exposure.delete', { team: found.team, exposure: id }), () =>
          oneLine(`${found.agent ?? found.team} is no longer exposed to ${found.peer}.`),
        );
      }),
    );
}
