import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { Kind, Mode } from '#lib/team';
import { amountOfDollars, examples, textFrom, wholeNumber } from '../arguments.js';
import { connected, warnIfUnserved, working, type Session } from '../connection.js';
import { localTime, showList } from '../lists.js';
import { follow, type FollowOptions } from '../missions/following.js';
import { addPlaybookCommands } from '../missions/playbook.js';
import { statusText } from '../missions/status.js';
import { oneLine, paint, print, safe, wantsJson } from '../output.js';
import { whenInterrupted } from '../signals.js';

interface Triage {
  kind?: Kind;
  mode?: Mode;
}

interface StartOptions extends FollowOptions, Triage {
  name?: string;
  repo?: string;
  yes?: boolean;
  maxTurns?: number;
  maxTime?: string;
  maxCost?: number;
  dailyTokens?: number;
}

function yesOrNo(given: string): boolean {
  if (!/^(y(es)?|no?)$/i.test(given)) throw new InvalidArgumentError('It must be yes or no.');
  return /^y/i.test(given);
}

function withTriage(command: Command): Command {
  return command
    .option('--kind <kind>', 'code, research, document, creative or marketing')
    .option('--mode <mode>', 'fanout, light, full or mediated');
}

function withFollowing(command: Command): Command {
  return command
    .option('--out <folder>', 'save its _workspace there when it ends')
    .option('--verbose', 'show every message and tool call');
}

async function start(session: Session, given: string, options: StartOptions): Promise<void> {
  const { name, repo, yes, kind, mode, maxTurns: turns, maxTime: time, maxCost: cost } = options;
  const goal = await textFrom(given);
  const interrupted = whenInterrupted();
  const limits = { turns, time, cost, daily_tokens: options.dailyTokens };
  const request = { goal, name, repo: repo && resolve(repo), yes, kind, mode, limits };
  const { team } = await session.client.call('mission.start', request);
  if (!wantsJson(session.command)) print(paint('dim', oneLine(`mission ${team}`)));
  await follow(session, team, { ...options, isMine: true }, interrupted);
}

/** Makes a change, and stays with the mission to its end. */
async function changeAndFollow(
  session: Session,
  team: string,
  options: FollowOptions & { isMine?: boolean },
  change: () => Promise<unknown>,
): Promise<void> {
  const interrupted = whenInterrupted();
  const { seq: from } = await session.client.call('mission.get', { team });
  await change();
  await follow(session, team, { ...options, from }, interrupted);
}

export function addMissionCommands(program: Command): void {
  const missions = program
    .command('mission')
    .description('have a team take one goal from plan to checked result')
    .addHelpText(
      'after',
      examples(
        'muster mission start "Add a /users endpoint and its client" --repo .',
        'muster mission start "A story in three chapters" --name story --out story --yes',
        'muster mission revise story "Give the ferryman a name"',
      ),
    );
  const ofMission = (name: string, description: string): Command =>
    missions.command(name).description(description).argument('<mission>');

  withFollowing(withTriage(missions.command('start')))
    .summary('start a mission, and follow it to its end')
    .description('Starts a mission and follows it to its end. Ctrl-C stops it. Exits with 0 only if it is done.')
    .argument('<goal>', 'what is to be achieved; - reads it from standard input')
    .option('--repo <folder>', 'a git repository to work on; the result is a new branch there')
    .option('--yes', 'allow the plan beforehand')
    .option('--name <name>', "its name; an ended mission's gives that workspace a new goal")
    .option('--max-turns <count>', 'of all members together (default: 300)', wholeNumber)
    .option('--max-time <duration>', 'not counting waits for you (default: 4h)')
    .option('--max-cost <dollars>', 'the most that it may spend', amountOfDollars)
    .option('--daily-tokens <count>', 'the most tokens in a day (default: 10000000)', wholeNumber)
    .action(working(start));

  missions
    .command('list')
    .description('list the missions, newest first')
    .action(
      connected((session) =>
        showList(session, session.client.all('mission.list', {}), 'No missions.', {
          name: ({ team }) => team,
          status: ({ status }) => status,
          phase: ({ phase }) => phase,
          started: ({ started_at }) => localTime(started_at),
          goal: ({ goal }) => goal,
        }),
      ),
    );

  ofMission('status', 'show its phase, tasks, latest verdicts and result')
    .option('--smm', 'show its shared mental model instead')
    .action(
      connected(async ({ client, show }, team: string, { smm }: { smm?: boolean }) => {
        const view = await client.call('mission.get', { team });
        const sections = view.smm.map(({ name, version, text }) => safe(`## ${name} (version ${version})\n\n${text}`));
        show(view, () => (smm ? sections.join('\n\n') || 'It has no plan yet.' : statusText(view)));
      }),
    );

  withFollowing(ofMission('watch', 'follow it to its end; with no server, this also carries it on')).action(
    working((session, team: string, options: FollowOptions) => follow(session, team, options, whenInterrupted())),
  );

  ofMission('say', 'tell its lead something while it runs')
    .argument('<text>', '- reads it from standard input')
    .action(
      connected(async (session, team: string, text: string) => {
        const said = await session.client.call('mission.say', { team, text: await textFrom(text) });
        session.show(said, () => 'The lead reads it with its next turn.');
        warnIfUnserved(session);
      }),
    );

  withTriage(ofMission('overrule', "overrule the lead's triage, until the plan is approved")).action(
    connected(async (session, team: string, { kind, mode }: Triage) => {
      session.show(await session.client.call('mission.overrule', { team, kind, mode }), () => 'The lead plans anew.');
      warnIfUnserved(session);
    }),
  );

  withFollowing(ofMission('answer', 'say whether it goes on after most of its contributors have failed'))
    .argument('<answer>', 'yes or no', yesOrNo)
    .action(
      working((session, team: string, go_on: boolean, options: FollowOptions) =>
        changeAndFollow(session, team, options, () => session.client.call('mission.answer', { team, go_on })),
      ),
    );

  withFollowing(ofMission('revise', 'run the parts of an ended mission again that your feedback concerns'))
    .argument('<feedback>', '- reads it from standard input')
    .action(
      working(async (session, team: string, given: string, options: FollowOptions) => {
        const feedback = await textFrom(given);
        await changeAndFollow(session, team, { ...options, isMine: true }, () =>
          session.client.call('mission.revise', { team, feedback }),
        );
      }),
    );

  withFollowing(ofMission('stop', 'stop its members, and deliver what there is')).action(
    working(async (session, team: string, options: FollowOptions) => {
      await changeAndFollow(session, team, options, () => session.client.call('mission.stop', { team }));
      process.exitCode = 0;
    }),
  );

  addPlaybookCommands(program);
}
