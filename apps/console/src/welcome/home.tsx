import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { isOwnTeam, useContacts } from '../api/contacts.js';
import { botPath, teamPath } from '../paths.js';

/** Leads to the latest conversation, or to the welcome while nothing has been said. */
export function Home(): ReactNode {
  const [latest] = useContacts()
    .filter((contact) => contact.last && (isOwnTeam(contact) || contact.kind === 'bot'))
    .sort((a, b) => Date.parse(b.last?.time ?? '') - Date.parse(a.last?.time ?? ''));
  if (!latest) return <Redirect to="/welcome" replace />;
  return (
    <Redirect to={latest.kind === 'team' ? teamPath(latest.team, 'chat') : botPath(latest.team, latest.name)} replace />
  );
}
