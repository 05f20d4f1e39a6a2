import { Option, type Command } from 'commander';
import { examples } from '../arguments.js';
import type { AttachOptions } from '../attach/attach.js';
import { connected } from '../connection.js';

export function addAttachCommand(agents: Command): void {
  agents
    .command('attach <team> <name>')
    .argument('<command...>', 'after --. It is run with no shell')
    .description("take a remote member's turns by running a command on this machine")
    .addOption(
      new Option(
        '--input <form>',
        'prompt: the instructions and the wake; text: the messages alone; json: the whole turn',
      )
        .choices(['prompt', 'text', 'json'])
        .default('prompt'),
    )
    .option('--once', 'stop after one turn')
    .addHelpText(
      'after',
      `\nThe command gets the turn on standard input, and the team's tools at MUSTER_MCP_URL with the\ntoken MUSTER_MCP_TOKEN. What it prints is its closing text.\n${examples('muster agent attach newsroom legal -- ./review.sh --strict')}`,
    )
    .action(
      connected(async (session, team: string, agent: string, command: string[], options: AttachOptions) => {
        const { attach } = await import('../attach/attach.js');
        await attach(session, { team, agent }, command, options);
      }),
    );
}
