// Runs the CLI's commands in one process, so that its start-up is not timed. To be run with `freshProcess`.
import { program } from '../../../../dist/apps/cli/src/program.js';
import { timed } from '../../section.js';
import { named, WIDE, type Account } from './account.js';
import type { Names } from './round.js';

export interface Ran {
  command: string;
  ms: number;
  lines: number;
}

/**
 * The commands that read or change teams. Of the others, only `doctor`, a room's look-up by name and
 * `peer unexpose` take longer as the account grows. Words in capitals are filled in.
 */
const COMMANDS = `
  team list; team get TEAM; team export TEAM; team cooldowns TEAM; team dismiss TEAM; team pause TEAM; team resume TEAM
  team stop TEAM; budget TEAM; agent list; agent list TEAM; agent get BOT; agent sessions BOT; agent remember BOT style brief
  agent pause BOT; agent resume BOT; agent stop BOT; agent duplicate BOT FRESH --team TEAM --no-introduce
  agent edit NEWBOT --title Clerk; agent move NEWBOT OTHER; agent delete MOVED
  agent create FRESH --team TEAM --no-introduce; agent delete NEWBOT
  chat post TEAM hello --thread THREAD --to AGENT; chat read TEAM; chat read TEAM --thread THREAD; chat with BOT hello
  approval list; approval list --team TEAM; inbox; contacts
  state put TEAM FRESH 1; state get TEAM FRESH; state delete TEAM FRESH; state list TEAM; state history TEAM KEY
  task list TEAM; task list TEAM --status pending; workspace list TEAM; mission list; playbook show; preset list
  routine create BOT FRESH @yearly report; routine get BOT FRESH; routine edit BOT FRESH --prompt again
  routine run BOT FRESH; routine history BOT FRESH; routine list --team TEAM; routine list; routine delete BOT FRESH
  room list TEAM; delivery list TEAM; peer exposed; usage; usage --by day; usage --team TEAM --by agent
  audit log TEAM --since EVENT --until LATER; audit show TEAM; audit show TEAM --at EVENT; audit diff TEAM EVENT LATER
  audit why TEAM EVENT; credit show; credit ledger`
  .trim()
  .split(/\s*[;\n]\s*/);

/** A person waits for what a terminal shows. What goes into a pipe is every row of a list, like an export. */
export type Output = 'terminal' | 'pipe';

export async function runAll(
  env: Record<string, string>,
  account: Account,
  names: Names,
  output: Output,
): Promise<Ran[]> {
  Object.assign(process.env, env);
  const isTTY = output === 'terminal';
  Object.assign(process.stdout, { isTTY, columns: isTTY ? 160 : undefined, hasColors: () => true });
  process.setMaxListeners(0);
  const { fresh, agent, thread, other } = names;
  // Each thread has left at least eight events, so this and the next hundred exist.
  const event = 1 + (Number.parseInt(fresh.slice(1), 16) % (account.threads * 7));
  const filling: Record<string, string> = {
    ...{ TEAM: WIDE, OTHER: other, AGENT: agent, THREAD: thread, FRESH: fresh, KEY: named(account, 'key', 0) },
    ...{ BOT: `${WIDE}/${agent}`, NEWBOT: `${WIDE}/${fresh}`, MOVED: `${other}/${fresh}` },
    ...{ EVENT: String(event), LATER: String(event + 100) },
  };
  let printed = '';
  process.stdout.write = (text: string) => Boolean((printed += text));
  const ran: Ran[] = [];
  for (const command of COMMANDS) {
    const words = command.split(' ').map((word) => filling[word] ?? word);
    printed = '';
    const ms = await timed(() => program.parseAsync(words, { from: 'user' }));
    if (process.exitCode) throw new Error(`muster ${words.join(' ')} ended with code ${process.exitCode}.`);
    ran.push({ command, ms, lines: printed.split('\n').length - 1 });
  }
  return ran;
}
