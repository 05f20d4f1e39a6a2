import type { CredentialGrant, PresetAsks, PresetContents, PresetLine, PresetView } from '#lib/client';
import { localTime } from '../lists.js';
import { count, facts, oneLine, paint } from '../output.js';

export function addressOf({ publisher, name, version }: PresetLine): string {
  return `${publisher}/${name}@${version}`;
}

/** Each item keeps to its line, so that a publisher's text cannot pass for another item. */
function lines(items: string[]): string {
  return items.map(oneLine).join('\n');
}

export function asksText(asks: PresetAsks, grants: CredentialGrant[] = []): string {
  const credentials = asks.credentials.map(({ name, sent_to }) => {
    const given = grants.find((grant) => grant.name === name);
    return `${name}, for ${sent_to.join(', ')}: ${given ? `gets your ${given.credential}` : 'only with --grant'}`;
  });
  const asked = facts({
    Tools: lines(asks.tools.map(({ name, agents }) => `${name} (${agents.join(', ')})`)),
    Hosts: lines(asks.hosts),
    Endpoints: lines(asks.endpoints),
    Commands: lines(asks.commands),
    Credentials: lines(credentials),
    Models: lines(asks.models),
    Routines: lines(asks.routines.map((routine) => `${routine}, installed paused`)),
    Budget: asks.budget,
  });
  return asked
    ? `${paint('bold', 'It asks for')}\n${asked}`
    : 'It asks for nothing beyond its own chat, state, tasks and memory.';
}

export function presetText(view: PresetView, grants?: CredentialGrant[]): string {
  return [
    paint('bold', oneLine(addressOf(view))),
    facts({
      About: view.description,
      Members: view.members.join(', '),
      Memory: view.notes > 0 ? count(view.notes, 'note') : undefined,
      Versions: view.versions.join(', '),
      [view.shared ? 'Published' : 'Imported']: localTime(view.published_at),
    }),
    '',
    asksText(view.asks, grants),
  ].join('\n');
}

export async function contentsText({ team, memory }: PresetContents): Promise<string> {
  const { teamFileText } = await import('#lib/team-file');
  const notes = memory.flatMap(({ agent, notes }) =>
    notes.map(({ name, text }) => facts({ [oneLine(`${agent}: ${name}`)]: text })),
  );
  return [teamFileText(team), paint('bold', notes.length > 0 ? 'Memory' : 'No memory.'), ...notes].join('\n');
}
