import { NativeSelect } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { AgentFile, SavedAgent } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useRead } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { botPath } from '../paths.js';
import { FormDialog, type Closable } from '../ui/dialog.js';
import { showWarnings } from '../ui/warnings.js';
import { ProfileFields } from './profile-fields.js';

const FRESH_TOOLS = ['skills', 'routines'];

interface Props extends Closable {
  team: string;
  /** The address of a bot to start from. */
  clone?: string;
  /** Do not go to its Bot Chat afterwards. */
  stays?: boolean;
}

export default function NewBot({ team, clone, stays, onClose }: Props): ReactNode {
  const [given, setGiven] = useState<Partial<AgentFile>>({});
  const [start, setStart] = useState(clone ?? 'fresh');
  const [, navigate] = useLocation();
  const others = useContacts().filter(({ kind, father }) => kind === 'bot' && !father);
  const [from = '', agent] = start.split('/');
  const original = useRead('agent.get', { team: from, agent: agent ?? '' }, { enabled: agent !== undefined }).data
    ?.profile;
  const skills = useRead('equipment.list', { team }).data?.skills.map(({ name }) => name);
  const profile = { ...(start === 'fresh' ? { tools: FRESH_TOOLS, skills } : original), name: '', ...given };

  const submit = (): Promise<SavedAgent> =>
    api().call('agent.create', {
      team,
      profile: { ...profile, name: profile.name.trim() },
      // The profile is whole. A fresh start would put back the tools that were switched off here.
      ...(agent === undefined ? { start: given.tools || start === 'empty' ? 'empty' : 'fresh' } : { clone: start }),
    });
  const onDone = (saved: SavedAgent): void => {
    showWarnings(saved.warnings);
    if (!stays) navigate(botPath(saved.team, saved.agent));
  };
  const starts = [
    { value: 'fresh', label: t('Fresh, with the bundled skills') },
    { value: 'empty', label: t('Empty') },
    ...others
      .map((bot) => `${bot.team}/${bot.name}`)
      .map((name) => ({ value: name, label: t('A clone of {{name}}', { name }) })),
  ];
  return (
    <FormDialog
      title={clone ? t('A clone of {{name}}', { name: clone }) : t('New Agent')}
      action={t('Create')}
      {...{ submit, onDone, onClose }}
    >
      <ProfileFields {...{ team, profile }} onChange={(changes) => setGiven({ ...given, ...changes })} isNew>
        <NativeSelect
          label={t('Start')}
          data={starts}
          value={start}
          onChange={({ target }) => setStart(target.value)}
        />
      </ProfileFields>
    </FormDialog>
  );
}
