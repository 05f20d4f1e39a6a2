import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { MusterError, type ApprovalView, type DecideApproval, type MusterClient } from '#lib/client';
import { jsonObject } from '../arguments.js';
import { indented, jsonText, oneLine, paint, warn } from '../output.js';

type Ask = (question: string) => Promise<string | undefined>;
type Verdict = Omit<DecideApproval, 'team' | 'id'>;

const TYPED_AHEAD = 100;
const LOOK_AGAIN = 1000;

/** The whole call, never cut short: it is what the person agrees to. */
export function gateText({ agent, tool, warning, arguments: given }: ApprovalView): string {
  const lines = [`${oneLine(agent)} wants to call ${oneLine(tool)} with`, `  ${indented(jsonText(given, 2), 2)}`];
  return [...lines, ...(warning ? [paint('yellow', oneLine(warning))] : [])].join('\n');
}

/** Asks at the terminal. It returns undecided if the person puts it off, or someone else decides first. */
export async function askAbout(client: MusterClient, team: string, id: number, signal: AbortSignal): Promise<void> {
  const gate = await client.call('approval.get', { team, id });
  if (gate.decided) return;
  const input = createInterface({ input: process.stdin, terminal: false });
  const closed = new Promise<undefined>((resolve) => input.once('close', () => resolve(undefined)));
  const close = (): void => input.close();
  const ask: Ask = (question) => {
    process.stderr.write(`${paint('bold', question, process.stderr)} `);
    return Promise.race([
      new Promise<string>((resolve) => input.once('line', (line) => resolve(line.trim()))),
      closed,
    ]).then((answer) => answer ?? void process.stderr.write('\n'));
  };
  const closeIfGone = async (): Promise<void> => {
    const { decided } = await client.call('approval.get', { team, id });
    const { status } = await client.call('chain.get', { team, chain: gate.chain });
    if (decided || (status !== 'waiting' && status !== 'running')) close();
  };
  const looking = setInterval(() => void closeIfGone().catch(close), LOOK_AGAIN);
  signal.addEventListener('abort', close);
  try {
    // What was typed before the question was shown is no answer to it.
    await delay(TYPED_AHEAD);
    process.stderr.write(`\n${gateText(gate)}\n`);
    while (!signal.aborted && !(await decide(client, gate, ask)));
  } finally {
    clearInterval(looking);
    signal.removeEventListener('abort', close);
    close();
  }
}

/** False if the answer could not be used, and the question stands. */
async function decide(client: MusterClient, { team, id }: ApprovalView, ask: Ask): Promise<boolean> {
  try {
    const verdict = await verdictFrom(ask);
    if (verdict) await client.call('approval.decide', { team, id, ...verdict });
    return true;
  } catch (error) {
    warn((error as Error).message);
    return error instanceof MusterError && error.code !== 'invalid';
  }
}

async function verdictFrom(ask: Ask): Promise<Verdict | undefined> {
  for (;;) {
    const answer = (await ask('Allow it? [y]es, [n]o, [e]dit, [l]ater:'))?.toLowerCase() ?? 'later';
    if (/^l(ater)?$/.test(answer)) return undefined;
    if (/^y(es)?$/.test(answer)) return { decision: 'allow' };
    if (/^no?$/.test(answer)) return { decision: 'deny', reason: (await ask('Why not? (optional):')) || undefined };
    const edited = /^e(dit)?$/.test(answer) && (await ask('The arguments, as one line of JSON:'));
    if (edited) return { decision: 'allow', arguments: jsonObject(edited) };
  }
}
