import type { Command } from 'commander';
import type { Applied, MemberView, TeamView } from '#lib/client';
import { examples } from '../arguments.js';
import { connected, warnIfUnserved, withClient } from '../connection.js';
import { localTime, pageFor, showList } from '../lists.js';
import { count, facts, oneLine, paint, quoted, show, table, warn } from '../output.js';
import { addTeamSettingsCommands } from './team-settings.js';

const CONTROLS = [
  ['pause', 'let the calls in flight finish, and start no more', 'Paused'],
  ['resume', 'go on after a pause', 'Resumed'],
  ['stop', 'abort all calls and cancel all open chains', 'Stopped'],
  ['delete', 'stop and delete a team; its log is kept', 'Deleted'],
] as const;

export function addTeamCommands(program: Command): void {
  const teams = program
    .command('team')
    .description('create, inspect and control teams')
    .addHelpText(
      'after',
      examples('muster team apply team.yaml', 'muster team get newsroom', 'muster team export newsroom > team.yaml'),
    );

  teams
    .command('apply <file>')
    .description('create a team from its file, or change what differs')
    .action(async (path: string, _, command: Command) => {
      const file = await (await import('#lib/team-file')).readTeamFile(path);
      const applied = await withClient(command, (client) => client.call('team.apply', file));
      show(command, applied, () => appliedText(applied));
      applied.warnings.forEach(warn);
    });

  teams
    .command('check <file>')
    .description('look for mistakes in a team file, and change nothing; --json prints it as it was read')
    .action(async (path: string, _, command: Command) => {
      const file = await (await import('#lib/team-file')).readTeamFile(path);
      show(command, file, () => `${oneLine(file.name)}: ${count(file.agents?.length ?? 0, 'member')}, no mistakes.`);
    });

  teams
    .command('list')
    .description("list the account's teams")
    .action(
      connected((session) =>
        showList(session, session.client.all('team.list', pageFor(session)), 'No teams.', {
          name: (t) => t.name,
          id: (t) => t.id,
        }),
      ),
    );

  teams
    .command('get <team>')
    .description('show its members, edges, limits and what it needs from you')
    .action(
      connected(async ({ client, show }, team: string) => {
        const view = await client.call('team.get', { team });
        show(view, () => teamText(view));
      }),
    );

  teams
    .command('export <team>')
    .description('print the team file of a team as it now stands')
    .action(
      connected(async ({ client, show }, team: string) => {
        const file = await client.call('team.export', { team });
        const { teamFileText } = await import('#lib/team-file');
        show(file, () => teamFileText(file).replace(/\n$/, ''));
      }),
    );

  addTeamSettingsCommands(teams);

  teams
    .command('cooldowns <team>')
    .description('list who cannot wake whom just now')
    .action(
      connected((session, team: string) =>
        showList(session, session.client.all('cooldown.list', { team, ...pageFor(session) }), 'No cooldowns.', {
          from: (cooldown) => cooldown.from,
          to: (cooldown) => cooldown.to,
          until: (cooldown) => localTime(cooldown.until),
          thread: (cooldown) => cooldown.thread,
        }),
      ),
    );

  teams
    .command('connect <team> <from> <to>')
    .description('let one member wake another')
    .option('--label <text>', 'what to wake it for')
    .action(
      connected(async ({ client, show }, team: string, from: string, to: string, { label }: { label?: string }) =>
        show(await client.call('edge.set', { team, from, to, label }), () => oneLine(`${from} may wake ${to}.`)),
      ),
    );

  teams
    .command('disconnect <team> <from> <to>')
    .description('take an edge away')
    .action(
      connected(async ({ client, show }, team: string, from: string, to: string) =>
        show(await client.call('edge.delete', { team, from, to }), () => oneLine(`${from} may not wake ${to}.`)),
      ),
    );

  teams
    .command('dismiss <team>')
    .description('clear the "needs you" marks')
    .option('--thread <name>', "only this conversation's")
    .action(
      connected(async ({ client, show }, team: string, { thread }: { thread?: string }) =>
        show(await client.call('team.dismiss', { team, thread }), () => `Cleared the mark of ${oneLine(team)}.`),
      ),
    );

  for (const [verb, description, done] of CONTROLS) {
    teams
      .command(`${verb} <team>`)
      .description(description)
      .action(
        connected(async (session, team: string) => {
          session.show(await session.client.call(`team.${verb}`, { team }), () => `${done} ${oneLine(team)}.`);
          if (verb === 'resume') warnIfUnserved(session);
        }),
      );
  }
}

function appliedText({ name, changes }: Applied): string {
  return oneLine(`${name}: ${changes.join(', ') || 'nothing to change'}.`);
}

export function membersTable(members: MemberView[]): string {
  return table(
    ['member', 'status', 'turns', 'queued', 'model', 'description'],
    members.map((m) => [
      m.name,
      m.status,
      m.turns,
      m.queued,
      m.remote ? 'remote' : (m.model ?? 'default'),
      m.description,
    ]),
    'No members.',
  );
}

function teamText(team: TeamView): string {
  const { name, budget, needs, open_approvals, members, edges } = team;
  const limits = Object.entries(team.limits).map(([key, value]) => `${key} ${String(value)}`);
  const isComplete =
    !team.lists_edges || (edges.length === members.length * (members.length - 1) && edges.every((edge) => !edge.label));
  return [
    paint('bold', oneLine(name)) + (team.paused ? paint('yellow', ' (paused)') : ''),
    facts({
      About: team.description,
      Entry: team.entry,
      Edges: isComplete
        ? 'everyone may wake everyone'
        : edges.map(({ from, to, label }) => `${from} → ${to}${label ? ` (${label})` : ''}`).join('\n') || 'none',
      Limits: limits.map((limit, at) => (at === 0 ? '' : at % 4 ? ', ' : '\n') + limit).join(''),
      Budget: `${count(budget.spent_today)} of ${count(budget.daily_tokens, 'token')} spent today`,
      Open: `${count(team.open_chains, 'chain')}, ${count(open_approvals, 'approval')}`,
      'Needs you': [
        ...(open_approvals > 0 ? [`muster approval list --team ${quoted(name)}`] : []),
        ...needs.map(({ text, thread }) => oneLine(thread ? `${text} (thread ${thread})` : text)),
      ].join('\n'),
    }),
    '',
    membersTable(members),
  ].join('\n');
}
