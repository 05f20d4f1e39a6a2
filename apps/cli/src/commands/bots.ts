import type { Command } from 'commander';
import type { ContactView, InboxItem } from '#lib/client';
import { connected, type Session } from '../connection.js';
import { localTime, pageFor, showList } from '../lists.js';
import { quoted } from '../output.js';

export function addBotCommands(program: Command): void {
  program
    .command('contacts')
    .description('list teams, bots and rooms with their last message and unread count')
    .action(
      connected((session) => showContacts(session, session.client.all('contact.list', pageFor(session)), 'None.')),
    );

  program
    .command('inbox')
    .description('list all that waits for you, in any team')
    .action(
      connected((session) =>
        showList(session, session.client.all('inbox.list', pageFor(session)), 'Nothing waits for you.', {
          since: (item) => localTime(item.time),
          team: (item) => item.team,
          see: nextStep,
          what: (item) => item.text,
        }),
      ),
    );
}

function nextStep({ team, thread, approval }: InboxItem): string {
  if (approval !== undefined) return `muster approval get ${quoted(team)} ${approval}`;
  const [, agent, session] = /^@(?:bot|session)\/([^/]+)(?:\/(.+))?$/.exec(thread ?? '') ?? [];
  if (agent) return `muster chat ${quoted(`${team}/${agent}`)}${session ? ` --session ${quoted(session)}` : ''}`;
  return thread ? `muster chat read ${quoted(team)} --thread ${quoted(thread)}` : `muster team get ${quoted(team)}`;
}

export function showContacts(session: Session, contacts: AsyncIterable<ContactView>, whenEmpty: string): Promise<void> {
  return showList(session, contacts, whenEmpty, {
    name: ({ avatar, name }) => `${avatar.startsWith('data:') ? '🖼️' : avatar} ${name}`,
    kind: (contact) => contact.kind,
    team: (contact) => contact.team,
    unread: ({ unread, needs_you }) => [unread || '', needs_you ? 'needs you' : ''].filter(Boolean).join(', '),
    last: ({ last, title, description }) => (last ? `${last.author}: ${last.text}` : (title ?? description)),
  });
}
