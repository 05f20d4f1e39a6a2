import type { Command } from 'commander';
import type { MusterClient } from '#lib/client';
import { VERSION } from '../../../server/src/version.js';
import { examples } from '../arguments.js';
import { withClient } from '../connection.js';
import { findingsText, type Finding } from '../findings.js';
import { collect } from '../lists.js';
import { count, show } from '../output.js';

const NO_MODEL = `None is set up, so only teams with a script can answer. Do one of these:
  export ANTHROPIC_API_KEY=…  (or OPENAI_API_KEY, or GEMINI_API_KEY)
  muster provider add ollama --url http://127.0.0.1:11434/v1
A server reads such variables only when it starts.`;

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .summary('check the store, the server, the sandbox and the model')
    .description(
      'Checks that the store opens or the server answers, runs a command in the sandbox, then tries the default model with a few real calls. ' +
        'Exits with 1 if something is broken.',
    )
    .option('--no-calls', 'do not call the model')
    .addHelpText('after', examples('muster doctor', 'muster doctor --no-calls --json'))
    .action(async ({ calls }: { calls: boolean }, command: Command) => {
      const checks: Finding[] = [{ name: 'muster', ok: true, detail: `${VERSION}, on Node ${process.versions.node}` }];
      await withClient(command, async (client, connection) => {
        const teams = count((await collect(client.all('team.list', { limit: 1000 }))).length, 'team');
        const [url, folder] = [connection.url(), connection.folder];
        checks.push(
          { name: 'store', ok: true, detail: `${teams} ${folder ? `in ${folder}` : 'on the server'}` },
          {
            name: 'server',
            ok: url ? true : null,
            detail: url ?? 'None is running. Each command opens the store itself.',
          },
        );
        checks.push(await sandboxFinding(client), ...(await modelFindings(client, calls)));
      }).catch((error: Error) => checks.push({ name: 'server', ok: false, detail: error.message }));

      const ok = checks.every((check) => check.ok !== false);
      show(command, { ok, checks }, () => findingsText(checks));
      process.exitCode = ok ? 0 : 1;
    });
}

/** Only a terminal needs the sandbox, so the lack of one is a fault only where the operator has chosen a back end. */
async function sandboxFinding(client: MusterClient): Promise<Finding> {
  const name = 'sandbox';
  try {
    const { kind, problem } = await client.call('sandbox.check', {});
    if (problem) return { name, ok: kind === 'system' ? null : false, detail: problem };
    return kind === 'host'
      ? { name, ok: null, detail: 'None. Commands run on the host, each after an approval.' }
      : { name, ok: true, detail: `${kind}: it ran a command` };
  } catch (error) {
    return { name, ok: null, detail: `Not tried: ${(error as Error).message}` };
  }
}

async function modelFindings(client: MusterClient, calls: boolean): Promise<Finding[]> {
  const { items: providers } = await client.call('provider.list', {});
  const findings = providers.map(({ name, source, problem }): Finding => {
    return { name: 'provider', ok: !problem, detail: `${name}: ${problem ?? `from the ${source}`}` };
  });
  const { model, problem } = (await client.call('model.list', {})).items.find(({ alias }) => alias === 'default') ?? {};
  if (!model && providers.length === 0) return [{ name: 'model', ok: null, detail: NO_MODEL }];
  findings.push({ name: 'model', ok: !problem, detail: problem ?? model ?? '' });
  if (problem || !calls) return findings;
  if (process.stderr.isTTY) process.stderr.write('Trying the model…\n');
  const tried = await client.call('model.check', {}).then(
    ({ checks }) => checks,
    (error: Error) => [{ name: 'answer', ok: false, detail: error.message }],
  );
  return [...findings, ...tried];
}
