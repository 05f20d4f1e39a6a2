import { execFileSync, spawnSync } from 'node:child_process';
import type { Command } from 'commander';
import type { OfScreen, ScreenView } from '#lib/client';
import { examples, standardInput } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { Failure } from '../failure.js';
import { facts, print, quoted, show, wantsJson } from '../output.js';

async function ofScreen({ client }: Session, address: string): Promise<OfScreen> {
  const { team, agent } = await client.call('agent.find', { address });
  return { team, agent };
}

async function showStatus(session: Session, screen: OfScreen, problem?: string): Promise<void> {
  const view: ScreenView = await session.client.call('screen.get', screen);
  const { team, agent, state, place, geometry, browser, viewers, held_by, requests, refused_hosts } = view;
  const [url, isRunning] = [session.url(), state === 'running'];
  session.show({ ...view, problem }, () =>
    facts({
      screen: `${team}/${agent}`,
      state:
        state === 'headless'
          ? 'off, with a headless browser'
          : isRunning && browser
            ? 'running, with the browser'
            : state,
      place: `${place}, ${geometry}`,
      problem,
      'held by': held_by,
      'needs you': requests.join('\n'),
      'kept from': refused_hosts.join(', '),
      viewers: viewers || undefined,
      watch:
        url && isRunning ? `${url}/agents/bot/${[team, agent].map(encodeURIComponent).join('/')}/screen` : undefined,
    }),
  );
}

/** It installs on this machine only, and never asks for a password. */
async function install(this: Command): Promise<void> {
  const { INSTALL, listMissing, NEEDS_LINUX } = await import('#lib/screens');
  const leave = (why: string): never => {
    throw new Failure(`${why}\n  sudo sh -c ${quoted(INSTALL)}`);
  };
  if (process.env.MUSTER_URL) leave("Nothing was installed. On the server's machine, the operator can run:");
  if (process.platform !== 'linux') throw new Failure(NEEDS_LINUX);
  const missing = execFileSync('/bin/sh', ['-c', listMissing()], { encoding: 'utf8' }).trim().replaceAll(' ', ', ');
  if (!missing) return show(this, { installed: false }, () => 'All the programs that a screen needs are installed.');
  if (spawnSync('apt-get', ['--version']).error)
    leave(`Missing: ${missing}. There is no apt-get here. On Debian it would be:`);
  if (process.getuid?.() !== 0) leave(`Missing: ${missing}. Installing takes root. Run:`);
  if (!wantsJson(this)) print(`Missing: ${missing}. Running:\n  ${INSTALL}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const { status } = spawnSync('/bin/sh', ['-c', INSTALL], { env, stdio: ['ignore', process.stderr, process.stderr] });
  if (status !== 0) throw new Failure('The installation failed. What apt-get said is above.');
  show(this, { installed: true }, () => 'Installed.');
}

export function addScreenCommands(program: Command): void {
  const screens = program
    .command('screen')
    .description("start and stop bots' desktops")
    .addHelpText(
      'after',
      examples(
        'muster screen install',
        'muster screen start shop/buyer',
        'muster screen hand-back buyer "I have logged in"',
      ),
    );
  const one = (name: string, description: string): Command =>
    screens.command(name).description(description).argument('<agent>', 'name or team/name');

  one('status', "show a bot's screen, and what would keep it from starting").action(
    connected(async (session, address: string) => {
      const screen = await ofScreen(session, address);
      await showStatus(session, screen, (await session.client.call('screen.check', screen)).problem);
    }),
  );

  for (const [name, operation, description] of [
    ['start', 'screen.start', "start a bot's desktop"],
    ['stop', 'screen.stop', 'stop its desktop and browser, and keep its logins'],
    ['take-over', 'screen.take_over', 'hold its screen, to use it in the console'],
  ] as const) {
    one(name, description).action(
      connected(async (session, address: string) => {
        const screen = await ofScreen(session, address);
        await session.client.call(operation, screen);
        await showStatus(session, screen);
      }),
    );
  }

  one('type', 'type standard input on a screen that you hold; it is not logged').action(
    connected(async (session, address: string) => {
      const typing = { ...(await ofScreen(session, address)), text: await standardInput() };
      session.show(await session.client.call('screen.type', typing), () => 'Typed.');
    }),
  );

  one('hand-back', 'give the screen back, whoever holds it, and wake the bot')
    .argument('[note]', 'for the bot')
    .action(
      connected(async (session, address: string, note: string | undefined) => {
        const screen = await ofScreen(session, address);
        await session.client.call('screen.hand_back', { ...screen, note });
        await showStatus(session, screen);
      }),
    );

  screens
    .command('install')
    .description('install the programs that screens need, or print the command for that')
    .action(install);
}
