import type { Command } from 'commander';
import type { MusterClient, OfRoom, RoomView, SavedRoom } from '#lib/client';
import { examples, textFrom, wholeNumber } from '../arguments.js';
import { connected, warnIfUnserved } from '../connection.js';
import { pageText } from '../conversation/narrator.js';
import { watch } from '../conversation/watch.js';
import { Failure } from '../failure.js';
import { attachments, attachOption } from '../files/sending.js';
import { collect, localTime, showList } from '../lists.js';
import { count, facts, oneLine, quoted } from '../output.js';

interface RoomOptions {
  description?: string;
  rounds?: number;
  messages?: number;
  turnSeconds?: number;
}

const ROOM = 'name or team/name';
const SEATS = 'two to six of name, team/name or peer:name';

function withRoomOptions(command: Command): Command {
  return command
    .option('--description <text>', 'what the room is for')
    .option('--rounds <count>', 'how many rounds a message of yours starts (at first 3)', wholeNumber)
    .option('--messages <count>', 'how many messages of bots may follow one of yours (at first 10)', wholeNumber)
    .option('--turn-seconds <count>', 'how long a bot may take before it counts as a pass (at first 300)', wholeNumber);
}

function split(address: string): { team: string | undefined; room: string } {
  const slash = address.indexOf('/');
  return { team: slash < 0 ? undefined : address.slice(0, slash), room: address.slice(slash + 1) };
}

/** A bare name means the default team's room, or else the only one of that name. */
async function locate(client: MusterClient, address: string): Promise<OfRoom> {
  const { team, room } = split(address);
  if (team !== undefined) return { team, room };
  const rooms = await collect(client.all('contact.list', { kind: 'room', limit: 1000 }));
  const named = rooms.filter(({ name }) => name.localeCompare(room, 'en', { sensitivity: 'accent' }) === 0);
  const found = named.length === 1 ? named[0] : named.find((one) => one.team === 'default');
  if (found) return { team: found.team, room };
  const known = (named.length > 0 ? named : rooms).slice(0, 30).map((one) => `${one.team}/${one.name}`);
  const problem = `${named.length > 0 ? 'Several rooms are' : 'No room is'} named ${JSON.stringify(room)}.`;
  throw new Failure(
    `${problem} ${known.length > 0 ? `Choose from: ${known.join(', ')}.` : 'Make one with: muster room create'}`,
  );
}

function roomText(room: SavedRoom & Partial<RoomView>): string {
  const { team, name, description, members, rounds, messages, turn_seconds, running, last_ending: last } = room;
  return facts({
    room: `${team}/${name}`,
    about: description,
    seats: members.join(', '),
    limits: `${count(rounds, 'round')}, ${count(messages, 'message')}, ${turn_seconds} s a turn`,
    speaking: running && `${running.speaker}, in round ${running.round} (chain ${running.chain})`,
    stopped: room.stopped?.join(', '),
    'last ended':
      last && last.ending + (last.unanswered.length > 0 ? `; no turn for ${last.unanswered.join(', ')}` : ''),
    'needs you': room.needs_you ? 'yes' : undefined,
  });
}

export function addRoomCommands(program: Command): void {
  const rooms = program
    .command('room')
    .description('talk with several bots, who speak in turn')
    .addHelpText(
      'after',
      examples(
        'muster room create standup scout newsroom/editor',
        'muster room post standup "What should we cover this week?"',
        'muster room post standup "@scout stop"',
        'muster room read standup',
      ),
    );
  const one = (name: string, description: string): Command =>
    rooms.command(name).description(description).argument('<room>', ROOM);

  rooms
    .command('list [team]')
    .description("list all rooms, or a team's")
    .action(
      connected((session, team: string | undefined) =>
        showList(
          session,
          session.client.all('contact.list', { kind: 'room', team }),
          'No rooms. Make one with: muster room create',
          {
            room: ({ name }) => name,
            team: (room) => room.team,
            unread: ({ unread }) => unread,
            'needs you': ({ needs_you }) => (needs_you ? 'yes' : ''),
            'last message': ({ last }) => last && `${last.author}: ${last.text}`,
          },
        ),
      ),
    );

  withRoomOptions(one('create', 'seat bots in a new room; a bare name puts it in the default team'))
    .argument('<bots...>', SEATS)
    .action(
      connected(async ({ client, show }, address: string, members: string[], { turnSeconds, ...rest }: RoomOptions) => {
        const { team = 'default', room: name } = split(address);
        const room = await client.call('room.create', { team, name, members, turn_seconds: turnSeconds, ...rest });
        show(room, () => roomText(room));
      }),
    );

  one('get', 'show a room, whose turn it is and who is stopped').action(
    connected(async ({ client, show }, address: string) => {
      const room = await client.call('room.get', await locate(client, address));
      show(room, () => roomText(room));
    }),
  );

  withRoomOptions(one('edit', "change a room's seats or limits"))
    .option('--members <bots...>', SEATS)
    .action(
      connected(
        async ({ client, show }, address: string, { turnSeconds, ...rest }: RoomOptions & { members?: string[] }) => {
          const room = await client.call('room.update', {
            ...(await locate(client, address)),
            turn_seconds: turnSeconds,
            ...rest,
          });
          show(room, () => roomText(room));
        },
      ),
    );

  one('delete', 'delete a room').action(
    connected(async ({ client, show }, address: string) =>
      show(await client.call('room.delete', await locate(client, address)), () => `Deleted ${oneLine(address)}.`),
    ),
  );

  one('post', 'write in a room, and watch the rounds')
    .argument('<message>', '- reads standard input')
    .option('--to <bot>', 'have this bot speak, and ignore mentions in the text')
    .addOption(attachOption())
    .option('--no-watch', 'return as soon as the message is stored')
    .action(
      connected(
        async (
          session,
          address: string,
          given: string,
          options: { to?: string; attach?: string[]; watch: boolean },
        ) => {
          const { client } = session;
          const { team, room } = await locate(client, address);
          const message = {
            text: await textFrom(given),
            to: options.to,
            attachments: await attachments(client, options.attach),
          };
          const posted = await client.call('room.post', { team, room, ...message });
          if (!options.watch) {
            session.show(posted, () => `Posted. Follow it with: muster chat watch ${quoted(team)} ${posted.chain}`);
            return warnIfUnserved(session);
          }
          await watch(session, { team, chain: posted.chain, isMine: true });
          await markRead(client, { team, room });
        },
        (options) => options.watch === true,
      ),
    );

  one('read', 'show the latest messages of a room')
    .option('--limit <count>', 'how many messages, up to 1000', wholeNumber, 50)
    .option('--before <cursor>', 'go on from where the last page ended')
    .action(
      connected(async ({ client, show }, address: string, { limit, before }: { limit: number; before?: string }) => {
        const room = await locate(client, address);
        const page = await client.call('room.messages', { ...room, limit, after: before, latest: true });
        show(page, () => pageText(page, ({ time }) => localTime(time)) || 'Nothing has been said here.');
        if (before === undefined) await markRead(client, room);
      }),
    );
}

/** A token that may only read cannot mark, and has still been shown what it asked for. */
async function markRead(client: MusterClient, room: OfRoom): Promise<void> {
  const { thread } = await client.call('room.get', room);
  await client.call('thread.read', { team: room.team, thread }).catch(() => undefined);
}
