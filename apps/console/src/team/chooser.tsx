import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { isOwnTeam, useContacts } from '../api/contacts.js';
import { t } from '../language/language.js';
import { DEFAULT_TEAM } from '../paths.js';

export function TeamChooser({ team, choose }: { team: string; choose: (team: string) => void }): ReactNode {
  const teams = [
    ...useContacts()
      .filter(isOwnTeam)
      .map(({ name }) => name),
    DEFAULT_TEAM,
  ];
  return (
    <NativeSelect
      size="xs"
      maw={160}
      aria-label={t('Team')}
      data={teams}
      value={team}
      onChange={({ target }) => choose(target.value)}
    />
  );
}
