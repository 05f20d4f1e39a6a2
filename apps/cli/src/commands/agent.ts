import type { Command } from 'commander';
import type { AgentView } from '#lib/client';
import { examples } from '../arguments.js';
import { connected, warnIfUnserved } from '../connection.js';
import { count, facts, oneLine, paint } from '../output.js';
import { membersTable } from './team.js';

const CONTROLS = [
  ['pause', "let a member's calls in flight finish, and start no more", 'Paused'],
  ['resume', 'let a paused member go on', 'Resumed'],
  ['stop', "abort a member's calls and cancel its wakes", 'Stopped'],
] as const;

export function addAgentCommands(program: Command): void {
  const agents = program
    .command('agent')
    .description("inspect and control a team's members")
    .addHelpText('after', examples('muster agent get newsroom editor', 'muster agent pause newsroom writer'));

  agents
    .command('list <team>')
    .description('list the members with their status')
    .action(
      connected(async ({ client, show }, team: string) => {
        const { members } = await client.call('team.get', { team });
        show({ items: members }, () => membersTable(members));
      }),
    );

  agents
    .command('get <team> <agent>')
    .description('show a member with its soul, tools and memory')
    .action(
      connected(async ({ client, show }, team: string, agent: string) => {
        const view = await client.call('agent.get', { team, agent });
        show(view, () => agentText(view));
      }),
    );

  for (const [verb, description, done] of CONTROLS) {
    agents
      .command(`${verb} <team> <agent>`)
      .description(description)
      .action(
        connected(async (session, team: string, agent: string) => {
          session.show(await session.client.call(`agent.${verb}`, { team, agent }), () => `${done} ${oneLine(agent)}.`);
          if (verb === 'resume') warnIfUnserved(session);
        }),
      );
  }
}

function agentText(agent: AgentView): string {
  return `${paint('bold', oneLine(agent.name))}\n${facts({
    About: agent.description,
    Status: `${agent.status}, ${count(agent.turns, 'open turn')}, ${count(agent.queued, 'queued wake')}`,
    Model: agent.remote ? 'remote' : (agent.model ?? 'default'),
    Tools: agent.tools.map((tool, at) => (at === 0 ? '' : at % 4 ? ', ' : '\n') + tool).join(''),
    Approve: agent.approve.join(', '),
    Soul: agent.soul,
    Memory: agent.memory.map(({ name, text }) => `${name}: ${text}`).join('\n'),
  })}`;
}
