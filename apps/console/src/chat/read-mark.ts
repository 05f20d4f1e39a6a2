import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect } from 'react';
import { useContacts } from '../api/contacts.js';
import { useTeam } from '../api/live-team.js';
import { useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';

/** Marks a conversation as read while it is in sight. Each mark is an event, so there is one only if it is unread. */
export function useReadMark(thread: string): void {
  const { name: team } = useTeam();
  const contact = useContacts().find((one) => one.team === team && one.thread === thread);
  const [isVisible, mayMark] = [useDocumentVisibility() === 'visible', useMay('member')];
  const { mutate } = useChange('thread.read', { inline: true });
  const unread = isVisible && mayMark && contact?.unread ? contact.last?.id : undefined;
  useEffect(() => {
    if (unread) mutate({ team, thread });
  }, [mutate, team, thread, unread]);
}
