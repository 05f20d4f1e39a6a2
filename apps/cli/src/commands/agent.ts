import type { Command } from 'commander';
import type { AgentAddress, AgentView, MusterClient } from '#lib/client';
import { examples } from '../arguments.js';
import { connected, warnIfUnserved } from '../connection.js';
import { count, facts, oneLine, paint, warn } from '../output.js';
import { addAttachCommand } from './attach.js';
import { pageFor } from '../lists.js';
import { showContacts } from './bots.js';
import { addProfileCommands } from './profiles.js';
import { membersTable } from './team.js';

const CONTROLS = [
  ['pause', "let a member's calls in flight finish, and start no more", 'Paused'],
  ['resume', 'let a paused member go on', 'Resumed'],
  ['stop', "abort a member's calls and cancel its wakes", 'Stopped'],
] as const;

export function addAgentCommands(program: Command): void {
  const agents = program
    .command('agent')
    .description('make, inspect and control agents, each given as name or team/name')
    .addHelpText(
      'after',
      examples(
        'muster agent create scout --title Researcher --description "Finds and checks sources"',
        'muster agent get newsroom/editor',
        'muster agent move scout newsroom',
      ),
    );

  agents
    .command('list [team]')
    .description("list all agents with their last message, or a team's members with their status")
    .action(
      connected(async (session, team: string | undefined) => {
        if (team === undefined)
          return showContacts(
            session,
            session.client.all('contact.list', { kind: 'bot', ...pageFor(session) }),
            'No agents.',
          );
        const { members } = await session.client.call('team.get', { team });
        session.show({ items: members }, () => membersTable(members));
      }),
    );

  const ofAgent = (name: string, description: string): Command =>
    agents
      .command(name)
      .description(description)
      .argument('<agent>', 'name or team/name; or the team, if a member follows')
      .argument('[member]');

  ofAgent('get', 'show an agent with its soul, tools and memory').action(
    connected(async ({ client, show }, ...[first, second]: Named) => {
      const view = await client.call('agent.get', await locate(client, first, second));
      show(view, () => agentText(view));
      view.warnings.forEach(warn);
    }),
  );

  ofAgent('sessions', "list an agent's plain sessions").action(
    connected(async (session, ...[first, second]: Named) =>
      showContacts(
        session,
        session.client.all('session.list', await locate(session.client, first, second)),
        'No sessions.',
      ),
    ),
  );

  addProfileCommands(agents);

  for (const [verb, description, done] of CONTROLS) {
    ofAgent(verb, description).action(
      connected(async (session, ...[first, second]: Named) => {
        const member = await locate(session.client, first, second);
        session.show(await session.client.call(`agent.${verb}`, member), () => `${done} ${oneLine(member.agent)}.`);
        if (verb === 'resume') warnIfUnserved(session);
      }),
    );
  }

  addAttachCommand(agents);
}

type Named = [first: string, second: string | undefined];

async function locate(client: MusterClient, first: string, second: string | undefined): Promise<AgentAddress> {
  return second === undefined ? client.call('agent.find', { address: first }) : { team: first, agent: second };
}

function agentText(agent: AgentView): string {
  return `${paint('bold', oneLine(agent.name))}\n${facts({
    Title: agent.title,
    About: agent.description,
    Status: `${agent.status}, ${count(agent.turns, 'open turn')}, ${count(agent.queued, 'queued wake')}`,
    Model: agent.remote ? 'remote' : (agent.model ?? 'default'),
    Tools: agent.tools.map((tool, at) => (at === 0 ? '' : at % 4 ? ', ' : '\n') + tool).join(''),
    Approve: agent.approve.join(', '),
    Skills: agent.profile.skills?.join(', '),
    Soul: agent.soul,
    Memory: agent.memory.map(({ name, text }) => `${name}: ${text}`).join('\n'),
  })}`;
}
