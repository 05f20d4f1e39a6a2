import type { Command } from 'commander';
import type { ApprovalView, DecideApproval } from '#lib/client';
import { examples, jsonObject, wholeNumber } from '../arguments.js';
import { connected, working, type Session } from '../connection.js';
import { gateText } from '../conversation/asking.js';
import { watch } from '../conversation/watch.js';
import { localTime, pageFor, showList } from '../lists.js';
import { facts, quoted } from '../output.js';

type Verdict = Pick<DecideApproval, 'reason' | 'arguments' | 'always'>;

export function addApprovalCommands(program: Command): void {
  const approvals = program
    .command('approval')
    .description('decide the tool calls that wait for a person')
    .addHelpText(
      'after',
      examples(
        'muster approval list',
        'muster approval allow newsroom 14',
        'muster approval deny newsroom 14 --reason "Not before Monday"',
      ),
    );
  const ofGate = (name: string, description: string): Command =>
    approvals.command(name).description(description).argument('<team>').argument('<id>', 'its number', wholeNumber);

  approvals
    .command('list')
    .description('list the open approvals, oldest first')
    .option('--team <team>', "only this team's")
    .action(
      connected((session, { team }: { team?: string }) =>
        showList(
          session,
          session.client.all('approval.list', { team, ...pageFor(session) }),
          'Nothing waits for you.',
          {
            team: (gate) => gate.team,
            id: (gate) => String(gate.id),
            agent: (gate) => gate.agent,
            tool: (gate) => gate.tool,
            arguments: (gate) => JSON.stringify(gate.arguments),
          },
        ),
      ),
    );

  ofGate('get', 'show the whole call, and any decision on it').action(
    connected(async ({ client, show }, team: string, id: number) => {
      const gate = await client.call('approval.get', { team, id });
      show(gate, () => `${gateText(gate)}\n\n${gateFacts(gate)}`);
    }),
  );

  ofGate('allow', 'let the call run')
    .option('--arguments <json>', 'run it with these arguments instead', jsonObject)
    .option('--always', "for a service's or an MCP server's tool: allow all of its later calls too")
    .action(
      working((session, team: string, id: number, verdict: Verdict) =>
        decide(session, { team, id, decision: 'allow', ...verdict }),
      ),
    );

  ofGate('deny', 'refuse the call')
    .option('--reason <text>', 'what the agent is told')
    .action(
      working((session, team: string, id: number, verdict: Verdict) =>
        decide(session, { team, id, decision: 'deny', ...verdict }),
      ),
    );
}

/** Without a server nobody else would carry the chain on, so the command stays with it. */
async function decide(session: Session, verdict: DecideApproval): Promise<void> {
  const { client, show } = session;
  const { team, id } = verdict;
  const { seq: from } = await client.call('team.get', { team });
  const decided = await client.call('approval.decide', verdict);
  const { chain, tool } = await client.call('approval.get', { team, id });
  if (!session.url()) return watch(session, { team, chain, from });
  const follow = tool === 'mission_plan' ? `mission watch ${quoted(team)}` : `chat watch ${quoted(team)} ${chain}`;
  show(
    decided,
    () => `${decided.decision === 'allow' ? 'Allowed' : 'Denied'} ${id}. See what follows: muster ${follow}`,
  );
}

function gateFacts({ thread, chain, requested_at, expires_at, decided }: ApprovalView): string {
  return facts({
    Thread: thread,
    Chain: chain,
    Asked: localTime(requested_at),
    Lapses: decided ? undefined : localTime(expires_at),
    Decision: decided && `${decided.decision}, by ${decided.by}`,
    Reason: decided?.reason,
    'Edited to': decided?.arguments && JSON.stringify(decided.arguments, null, 2),
  });
}
