import { createContext, use } from 'react';
import type { ContactView } from '#lib/client';
import { DEFAULT_TEAM } from '../paths.js';

/** The account's teams, bots and rooms, which the shell keeps current. */
export const Contacts = createContext<ContactView[]>([]);

export const useContacts = (): ContactView[] => use(Contacts);

export const isOwnTeam = ({ kind, name }: ContactView): boolean => kind === 'team' && name !== DEFAULT_TEAM;

/** How a member of `home` addresses this bot. */
export const addressOf = ({ team, name }: ContactView, home: string): string =>
  team === home ? name : `${team}/${name}`;

/** Whether a name that may have been typed, or taken from a thread, is this one. */
export function isNamed(given: string): (thing: { name: string }) => boolean {
  const fold = (name: string): string => name.toUpperCase().toLowerCase().normalize('NFC');
  return ({ name }) => fold(name) === fold(given);
}
