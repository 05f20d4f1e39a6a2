import { once } from 'node:events';
import type { Command } from 'commander';
import type { Server } from '../../../server/src/server.js';
import { examples, portNumber } from '../arguments.js';
import { facts, jsonText, paint, print, quoted, wantsJson, warn } from '../output.js';
import { whenInterrupted } from '../signals.js';

interface ServeOptions {
  data?: string;
  host?: string;
  port?: number;
  grpcPort?: number;
  team?: string[];
}

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('start a server, and keep its teams working')
    .option('--port <port>', 'the HTTP port; 0 picks a free one (default: MUSTER_PORT, or 7700)', portNumber)
    .option('--host <host>', 'the address to listen on (default: MUSTER_HOST, or 127.0.0.1)')
    .option('--grpc-port <port>', 'also serve gRPC, on this port', portNumber)
    .option('--team <files...>', 'team files to apply at the start')
    .addHelpText('after', examples('muster serve --team team.yaml', 'muster serve --host 0.0.0.0 --grpc-port 7701'))
    .action((_, command: Command) => serve(command.optsWithGlobals(), wantsJson(command)));
}

async function serve({ team: paths = [], ...options }: ServeOptions, asJson: boolean): Promise<void> {
  const interrupted = whenInterrupted();
  const { readTeamFile } = await import('#lib/team-file');
  const files = await Promise.all(paths.map(readTeamFile));
  (await import('../../../server/src/heap.js')).keepHeapSmall();
  const { startServer } = await import('../../../server/src/server.js');
  const { data, host, port, grpcPort } = options;
  const server = await startServer({ data, host, port, grpcPort });
  try {
    for (const file of files) (await server.muster.call('team.apply', file)).warnings.forEach(warn);
    const { url, grpcAddress, config } = server;
    // Output that is not a terminal is often a log that others read.
    const isLaptop = config.data && ['127.0.0.1', 'localhost', '::1'].includes(config.host);
    const secret = Boolean(process.env.MUSTER_TOKEN) || (!isLaptop && !process.stdout.isTTY);
    const link = secret ? `${url}/` : `${url}/#token=${server.token}`;
    const teams = files.map((file) => file.name);
    print(
      asJson
        ? jsonText({ url, link, grpc: grpcAddress, data: config.data, teams })
        : welcome(server, link, teams, data),
    );
    if (!interrupted.aborted) await once(interrupted, 'abort');
    process.stderr.write('Finishing the calls in flight. A second signal stops at once.\n');
  } finally {
    await server.close();
  }
}

function welcome({ url, grpcAddress, config }: Server, link: string, teams: string[], data?: string): string {
  const muster = data ? `muster --data ${quoted(data)}` : 'muster';
  const next = teams[0]
    ? [`${muster} chat post ${quoted(teams[0])} "Write a short piece on EV batteries"`, `${muster} team list`]
    : ['muster init', `${muster} run team.yaml "Write a short piece on EV batteries"`];
  return [
    `${paint('bold', 'Muster is running:')} ${paint('cyan', link)}`,
    '',
    facts({ API: `${url}/docs`, gRPC: grpcAddress, Store: config.data ?? 'Postgres', Teams: teams.join(', ') }),
    '',
    `Open the link for the console. Or try this in another terminal${config.data ? '' : ', with MUSTER_URL and MUSTER_TOKEN set'}:`,
    ...next.map((line) => `  ${line}`),
    '',
  ].join('\n');
}
