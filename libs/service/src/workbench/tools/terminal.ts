import type { Command, Outcome, Sandbox } from '#lib/sandbox';
import type { OutsideTool, ToolScope } from '#lib/tools';
import { count, outsideTool, text } from './parameters.js';

const SECONDS = { usual: 120, most: 1800 };
/** On top of the command's own time, so that the model gets its output and not a bare time-out. */
const SLACK = 60_000;

export type Place = Pick<Command, 'folder' | 'hosts' | 'unguarded'>;

export const TERMINAL = { name: 'terminal', toolset: 'terminal' };

/** What the member's commands and browser may reach. */
export function hostsOf({ team, member }: ToolScope): string[] {
  return member.workplace?.hosts ?? team.settings.hosts ?? [];
}

export function terminal(sandbox: Sandbox, hosts: string[], place: () => Promise<Place>): OutsideTool {
  const network =
    hosts.length > 0 ? `It can reach only these hosts, by HTTP proxy: ${hosts.join(', ')}.` : 'It has no network.';
  return outsideTool<{ command: string; timeout?: number }>({
    ...TERMINAL,
    description: [
      'Runs a command with /bin/sh in your workspace, and gives its output and exit code.',
      'Each call is a new shell: only files in the workspace last, and background processes end with the command.',
      sandbox.confines ? network : 'It runs on the server itself, so a person approves each command.',
    ].join(' '),
    required: ['command'],
    properties: {
      command: text('It cannot ask for input.'),
      timeout: count(`In seconds. Default ${SECONDS.usual}.`, SECONDS.most),
    },
    gated: !sandbox.confines,
    timeout: SECONDS.most * 1000 + SLACK,
    async run({ command, timeout }, { signal }) {
      const seconds = timeout || SECONDS.usual;
      const outcome = await sandbox.run({ ...(await place()), command, signal, timeout: seconds * 1000 });
      const report = reportOf(outcome, seconds);
      // As a failure it keeps the rest of the step, such as a message that says "done", from running.
      if (outcome.code !== 0) throw new Error(report);
      return report;
    },
  });
}

function reportOf({ output, code, timedOut, refused }: Outcome, seconds: number): string {
  const ending = timedOut
    ? `[Killed after ${seconds} seconds. It may have done part of its work.]`
    : `[Exit code ${code}]`;
  const note = `[It was kept from ${refused.join(', ')}. Only a person can allow a host: do without it, or say that you need it.]`;
  return [output.trimEnd(), refused.length > 0 && note, ending].filter(Boolean).join('\n');
}
