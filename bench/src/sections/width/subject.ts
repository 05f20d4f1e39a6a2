import { freshProcess } from '../../machine/fresh-process.js';
import { TOKEN } from '../../muster/relay.js';
import { serve, TRANSPORTS, type Transport } from '../../muster/transports.js';
import { WIDE, type Account } from './account.js';
import type * as Commands from './commands.js';
import type { Case } from './round.js';
import { setStage, type Timing } from './stage.js';

export type Sample = Timing & { transport: Transport };

/** A server on a filled store. */
export interface Subject extends AsyncDisposable {
  /** The length of the wide team's log. */
  events: number;
  /** In milliseconds: the first request to the wide team, which loads it. */
  loading: number;
  play(one: Case, transport: Transport): Promise<Sample[]>;
  /** Runs each of the CLI's commands once. */
  commands(output: Commands.Output): Promise<Commands.Ran[]>;
}

export async function startSubject(env: Record<string, string>, account: Account, name = 'timed'): Promise<Subject> {
  const stage = await setStage(account, name);
  const remote = await serve({ ...env, ...stage.env }, TRANSPORTS);
  const cli = freshProcess<typeof Commands>(import.meta.resolve('./commands.js'));
  // It stays, so that the cases are timed beside what webhooks do in the background.
  const standing = await remote.via.http('webhook.add', { name: stage.draw().fresh, url: stage.receiver });
  const asked = performance.now();
  const { seq } = await remote.via.http('team.get', { team: WIDE });
  return {
    events: seq,
    loading: performance.now() - asked,
    play: async (one, transport) =>
      (await stage.play(one, remote.via[transport])).map((timing) => ({ ...timing, transport })),
    commands: (output) =>
      cli.call('runAll', { MUSTER_URL: remote.url, MUSTER_TOKEN: TOKEN }, account, stage.draw(), output),
    async [Symbol.asyncDispose]() {
      await remote.via.http('webhook.remove', { name: standing.name });
      // Some commands leave a handler for SIGINT behind.
      await cli.stop('SIGKILL');
      stage[Symbol.dispose]();
      await remote[Symbol.asyncDispose]();
    },
  };
}
