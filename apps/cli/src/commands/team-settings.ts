import { InvalidArgumentError, type Command } from 'commander';
import { connected } from '../connection.js';
import { UsageError } from '../failure.js';
import { oneLine, table } from '../output.js';

/** `undefined` takes a key away. */
type Values = Record<string, string | number | undefined>;

interface Changes {
  description?: string;
  entry?: string;
  limit?: Values;
  budget?: Values;
}

/** What is no number is passed on as text, for the server to read as a duration or to refuse. */
function keyValue(given: string, earlier: Values = {}): Values {
  const [, key, value = ''] = /^(\w+)=(.*)$/.exec(given) ?? [];
  if (!key) throw new InvalidArgumentError('Write it as key=value.');
  const isNumber = /^\d+(_\d+)*(\.\d+)?$/.test(value);
  return { ...earlier, [key]: isNumber ? Number(value.replaceAll('_', '')) : value || undefined };
}

function limitValue(given: string, earlier?: Values): Values {
  if (given.endsWith('=')) throw new InvalidArgumentError('A limit needs a value.');
  return keyValue(given, earlier);
}

export function addTeamSettingsCommands(teams: Command): void {
  teams
    .command('edit <team>')
    .description('change its limits, budget, entry or description without a team file')
    .option('--limit <key=value>', 'such as depth=4 or cooldown=30s; can be repeated', limitValue)
    .option('--budget <key=value>', 'such as monthly_usd=50; an empty value takes it away; can be repeated', keyValue)
    .option('--entry <member>', 'who gets a message that names no member')
    .option('--description <text>', 'what the team is for')
    .action(
      connected(async ({ client, show }, team: string, changes: Changes) => {
        if (Object.keys(changes).length === 0) throw new UsageError('Say what to change, such as --limit depth=4.');
        const { limit: limits, budget: given, ...rest } = changes;
        // The operation replaces the whole budget.
        const budget = given && { ...(await client.call('team.export', { team })).budget, ...given };
        show(await client.call('team.configure', { team, limits, budget, ...rest }), () => `Changed ${oneLine(team)}.`);
      }),
    );

  teams
    .command('equipment <team>')
    .description('list the tools and skills that its members can be given')
    .action(
      connected(async ({ client, show }, team: string) => {
        const view = await client.call('equipment.list', { team });
        const tools = view.tools.map((tool) => [tool.name, tool.default ? 'on' : 'off', tool.includes.join(', ')]);
        const skills = view.skills.map(({ name, description }) => [name, description]);
        show(view, () =>
          [
            table(['toolset', 'by default', 'tools'], tools, 'No tools.'),
            table(['skill', 'description'], skills, 'No skills.'),
          ].join('\n\n'),
        );
      }),
    );
}
