import type { ReactNode } from 'react';
import { addressOf, useContacts } from '../api/contacts.js';
import { useTeam } from '../api/live-team.js';
import { Face } from '../ui/face.js';

/** The face of a member of the team on screen, or of `team/name`. */
export function BotFace({ address, size }: { address: string; size: number }): ReactNode {
  const { name: home } = useTeam();
  const bot = useContacts().find((contact) => contact.kind === 'bot' && addressOf(contact, home) === address);
  return <Face name={bot?.name ?? address} avatar={bot?.avatar} size={size} />;
}
