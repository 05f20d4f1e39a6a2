import { InvalidArgumentError, type Command } from 'commander';
import type { AgentFile, CreateAgent, SavedAgent } from '#lib/client';
import { textFrom } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { watch } from '../conversation/watch.js';
import { UsageError } from '../failure.js';
import { count, oneLine, paint, print, quoted, wantsJson, warn } from '../output.js';

const TEXTS = {
  title: 'its job in a few words',
  description: 'what others are told about it',
  avatar: 'an emoji, or an image as a data: URL',
  soul: 'its standing instructions; - reads standard input',
  model: 'provider/name',
} as const;

const LISTS = {
  tools: 'tools and toolsets beyond the default ones',
  skills: 'the skills that it may read',
  without: 'default tools to switch off',
  approve: 'tools that wait for your approval',
} as const;

type ProfileOptions = Pick<AgentFile, keyof typeof TEXTS | keyof typeof LISTS> & {
  botProtocol?: boolean;
  accountKeys?: boolean;
};
type NewOptions = ProfileOptions & { team?: string; introduce: boolean };

function onOrOff(given: string): boolean {
  if (given !== 'on' && given !== 'off') throw new InvalidArgumentError('It must be on or off.');
  return given === 'on';
}

function withProfileOptions(command: Command): Command {
  const names = (given: string): string[] => given.split(',').flatMap((name) => name.trim() || []);
  for (const [key, about] of Object.entries(TEXTS)) command.option(`--${key} <text>`, about);
  for (const [key, about] of Object.entries(LISTS)) command.option(`--${key} <a,b>`, about, names);
  return command
    .option('--bot-protocol <on|off>', 'whether it can message other agents', onOrOff)
    .option('--account-keys <on|off>', "whether it uses the account's API keys and logins", onOrOff);
}

function withPlaceOptions(command: Command, defaultTeam: string): Command {
  return command
    .option('--team <name>', `the team that it joins (default: ${defaultTeam})`)
    .option('--no-introduce', 'skip its introduction, which is a model call');
}

/** Only what was given. An empty text stands for "none". */
async function profileFrom({ botProtocol, accountKeys, ...options }: ProfileOptions): Promise<Partial<AgentFile>> {
  const soul = options.soul === undefined ? undefined : await textFrom(options.soul);
  const given = Object.entries({ ...options, soul, bot_protocol: botProtocol, account_keys: accountKeys });
  return Object.fromEntries(
    given.filter(([, value]) => value !== undefined).map(([key, value]) => [key, value === '' ? undefined : value]),
  );
}

const addressOf = ({ team, agent }: { team: string; agent: string }): string => quoted(`${team}/${agent}`);

function report({ show }: Session, saved: SavedAgent, done: string): void {
  show(saved, () => `${done} ${addressOf(saved)}.`);
  saved.warnings.forEach(warn);
}

async function create(session: Session, request: CreateAgent): Promise<void> {
  const saved = await session.client.call('agent.create', request);
  report(session, saved, 'Created');
  if (wantsJson(session.command)) return;
  if (saved.chain !== undefined)
    await watch(session, { team: saved.team, chain: saved.chain, isMine: true, withOneBot: true });
  // The agent exists, whatever became of its introduction.
  process.exitCode = 0;
  print(paint('dim', `\nTalk to it: muster chat ${addressOf(saved)}`));
}

const introduces = ({ introduce, json }: { introduce?: boolean; json?: boolean }): boolean =>
  introduce === true && !json;

export function addProfileCommands(agents: Command): void {
  withProfileOptions(withPlaceOptions(agents.command('create <name>'), 'default'))
    .description('make an agent; a name is enough')
    .option('--empty', 'start without skills and routines')
    .action(
      connected(
        async (
          session,
          name: string,
          { team = 'default', introduce, empty, ...options }: NewOptions & { empty?: true },
        ) => {
          const profile = { name, ...(await profileFrom(options)) };
          await create(session, { team, profile, introduce, start: empty && 'empty' });
        },
        introduces,
      ),
    );

  withProfileOptions(withPlaceOptions(agents.command('duplicate <agent> <name>'), 'the same'))
    .alias('clone')
    .description("make an agent with another's settings, skills, soul and memory")
    .action(
      connected(async (session, address: string, name: string, { team, introduce, ...options }: NewOptions) => {
        const source = await session.client.call('agent.find', { address });
        const profile = { name, ...(await profileFrom(options)) };
        await create(session, {
          team: team ?? source.team,
          profile,
          introduce,
          clone: `${source.team}/${source.agent}`,
        });
      }, introduces),
    );

  withProfileOptions(agents.command('edit <agent>'))
    .description("change an agent's profile; an empty text clears a field")
    .action(
      connected(async (session, address: string, options: ProfileOptions) => {
        const { client } = session;
        const changes = await profileFrom(options);
        if (Object.keys(changes).length === 0) throw new UsageError('Say what to change, such as --title or --soul.');
        const found = await client.call('agent.find', { address });
        const { profile } = await client.call('agent.get', found);
        report(
          session,
          await client.call('agent.update', { ...found, profile: { ...profile, ...changes } }),
          'Changed',
        );
      }),
    );

  agents
    .command('remember <agent> <note> <text>')
    .description("write a note in an agent's memory; - reads standard input, and an empty text deletes it")
    .action(
      connected(async ({ client, show }, address: string, name: string, given: string) => {
        const [found, text] = [await client.call('agent.find', { address }), await textFrom(given)];
        show(await client.call('memory.write', { ...found, name, text }), () => (text ? 'Saved.' : 'Deleted.'));
      }),
    );

  agents
    .command('move <agent> <team>')
    .description('move an agent to another team, with its memory, routines and conversations')
    .action(
      connected(async (session, address: string, to: string) => {
        const found = await session.client.call('agent.find', { address });
        report(session, await session.client.call('agent.move', { ...found, to }), 'It is now');
      }),
    );

  agents
    .command('delete <agent>')
    .description('stop and delete an agent, with its memory, routines and conversations')
    .action(
      connected(async ({ client, show }, address: string) => {
        const found = await client.call('agent.find', { address });
        show(await client.call('agent.delete', found), () => `Deleted ${addressOf(found)}.`);
      }),
    );

  agents
    .command('export <agent> <folder>')
    .description('write its profile, soul, skills and memory to a new folder as plain files')
    .action(
      connected(async ({ client, show }, address: string, folder: string) => {
        const agent = await client.call('agent.export', await client.call('agent.find', { address }));
        await (await import('../files/agent-folder.js')).writeAgentFolder(folder, agent);
        const holds = `${count(agent.skills.length, 'skill')} and ${count(agent.memory.length, 'note')}`;
        show({ folder, ...agent }, () => oneLine(`Wrote ${agent.profile.name} to ${folder}, with ${holds}.`));
      }),
    );

  withPlaceOptions(agents.command('import <folder>'), 'default')
    .description('make an agent from a folder; a SOUL.md is enough')
    .option('--name <name>', "instead of the name in its profile, or the folder's")
    .action(
      connected(
        async (session, folder: string, { team = 'default', introduce, name }: NewOptions & { name?: string }) => {
          const agent = await (await import('../files/agent-folder.js')).readAgentFolder(folder, name);
          await create(session, { team, ...agent, introduce, start: 'empty' });
        },
        introduces,
      ),
    );
}
