import { Checkbox, Stack, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { RoomView, SavedRoom } from '#lib/client';
import { addressOf, useContacts } from '../api/contacts.js';
import { useAll } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { DEFAULT_TEAM, roomPath } from '../paths.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';

interface Props extends Closable {
  room?: RoomView;
  /** For a new room: the `team/name` of a bot that is in it from the start. */
  seated?: string;
}

export default function RoomForm({ room, seated, onClose }: Props): ReactNode {
  const team = room?.team ?? DEFAULT_TEAM;
  const bots = useContacts().filter(({ kind, father }) => kind === 'bot' && !father);
  const peers = useAll('peer.list', {}).data ?? [];
  const first = bots.filter((bot) => `${bot.team}/${bot.name}` === seated).map((bot) => addressOf(bot, team));
  const { values, set, bind } = useFields({
    name: '',
    description: room?.description ?? '',
    members: room?.members ?? first,
  });
  const { name, description, members } = values;
  const [, navigate] = useLocation();
  const addresses = new Set([
    ...(room?.members ?? []),
    ...bots.map((bot) => addressOf(bot, team)),
    ...peers.map((peer) => `peer:${peer.name}`),
  ]);
  const submit = (): Promise<SavedRoom> =>
    room
      ? api().call('room.update', { team, room: room.name, description, members })
      : api().call('room.create', { team, name: name.trim(), description: description || undefined, members });
  return (
    <FormDialog
      title={room?.name ?? t('New room')}
      action={room ? t('Save') : t('Create')}
      onDone={(saved) => navigate(roomPath(team, saved.name))}
      {...{ submit, onClose }}
    >
      {!room && <TextInput label={t('Name')} required data-autofocus {...bind('name')} />}
      <Textarea label={t('What the room is for')} {...bind('description')} />
      <Checkbox.Group
        label={t('Bots')}
        description={t('Choose two to six.')}
        value={members}
        onChange={(chosen) => set({ members: chosen })}
      >
        <Stack className="card" gap={8} p="sm" mt={6} mah={240} style={{ overflow: 'auto' }}>
          {[...addresses].map((address) => (
            <Checkbox key={address} value={address} label={address} />
          ))}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}
