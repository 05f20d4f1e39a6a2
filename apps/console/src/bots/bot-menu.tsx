import { Button, Checkbox, Menu, Stack } from '@mantine/core';
import { Brain, Copy, Hash, History, Pause, Play, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { AgentView, ContactView } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useTeam } from '../api/live-team.js';
import { useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { teamPath } from '../paths.js';
import RoomForm from '../rooms/room-form.js';
import { MoreMenu } from '../ui/buttons.js';
import { FormDialog, Sheet, useDialog, type Closable } from '../ui/dialog.js';
import { AddButton, ConfirmDelete, DeleteButton, Listing, Row } from '../ui/listing.js';
import { showWarnings } from '../ui/warnings.js';
import NewBot from './new-bot.js';
import { ProfileFields } from './profile-fields.js';

export function BotMenu({ view }: { view: AgentView }): ReactNode {
  const { name: agent, status } = view;
  const { name: team, paused } = useTeam();

  const isPaused = status === 'paused';
  const toggle = useChange(isPaused ? 'agent.resume' : 'agent.pause');
  const [mayOwn, mayChange] = [useMay('owner'), useMay('member')];
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const remove = (close: () => void): ReactNode => (
    <ConfirmDelete
      name={agent}
      warning={t('Its memory, routines and conversations go with it. The log is kept.')}
      submit={() => api().call('agent.delete', { team, agent })}
      onDone={() => navigate('/inbox')}
      onClose={close}
    />
  );
  return (
    <>
      {mayOwn && (
        <Button variant="default" onClick={() => open((close) => <EditBot view={view} onClose={close} />)}>
          {t('Edit')}
        </Button>
      )}
      <MoreMenu of={agent}>
        <Menu.Item
          leftSection={<Copy />}
          disabled={!mayOwn}
          onClick={() => open((close) => <NewBot team={team} clone={`${team}/${agent}`} onClose={close} />)}
        >
          {t('Duplicate')}
        </Menu.Item>
        <Menu.Item
          leftSection={<Hash />}
          disabled={!mayChange}
          onClick={() => open((close) => <Seats agent={agent} onClose={close} />)}
        >
          {t('Manage rooms')}
        </Menu.Item>
        <Menu.Item leftSection={<Brain />} onClick={() => open((close) => <Memory agent={agent} onClose={close} />)}>
          {t('Memory')}
        </Menu.Item>
        <Menu.Item leftSection={<History />} component={Link} href={teamPath(team, 'audit')}>
          {t('Audit')}
        </Menu.Item>
        <Menu.Item
          leftSection={isPaused ? <Play /> : <Pause />}
          disabled={!mayChange || paused}
          onClick={() => toggle.mutate({ team, agent })}
        >
          {isPaused ? t('Resume') : t('Pause')}
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 />} c="red" disabled={!mayOwn || view.built_in} onClick={() => open(remove)}>
          {t('Delete')}
        </Menu.Item>
      </MoreMenu>
      {dialog}
    </>
  );
}

function EditBot({ view, onClose }: Closable & { view: AgentView }): ReactNode {
  const { name: team } = useTeam();
  const [profile, setProfile] = useState(view.profile);
  return (
    <FormDialog
      title={view.name}
      action={t('Save')}
      submit={() => api().call('agent.update', { team, agent: view.name, profile })}
      onDone={({ warnings }) => showWarnings(warnings)}
      onClose={onClose}
    >
      <ProfileFields {...{ team, profile }} onChange={(changes) => setProfile({ ...profile, ...changes })} />
    </FormDialog>
  );
}

function Memory({ agent, onClose }: Closable & { agent: string }): ReactNode {
  const { name: team } = useTeam();
  const view = useRead('agent.get', { team, agent });
  const mayOwn = useMay('owner');
  return (
    <Sheet title={t('Memory')} size="lg" onClose={onClose}>
      <Listing query={{ ...view, data: view.data?.memory }} hint={t('No notes yet. Ask it to remember something.')}>
        {({ name, text }) => (
          <Row key={name} title={name} about={text}>
            {mayOwn && (
              <DeleteButton
                name={name}
                warning={t('The bot forgets this note.')}
                submit={() => api().call('memory.write', { team, agent, name, text: '' })}
              />
            )}
          </Row>
        )}
      </Listing>
    </Sheet>
  );
}

function Seats({ agent, onClose }: Closable & { agent: string }): ReactNode {
  const { name: team } = useTeam();
  const rooms = useContacts().filter(({ kind }) => kind === 'room');
  return (
    <Sheet title={t('Manage rooms')} onClose={onClose}>
      <Stack align="stretch">
        <Listing query={{ data: rooms }} hint={t('In a room, several bots talk with you in turn.')}>
          {(room) => (
            <Seat
              key={`${room.team}/${room.name}`}
              room={room}
              address={room.team === team ? agent : `${team}/${agent}`}
            />
          )}
        </Listing>
        <AddButton label={t('New room')} form={(close) => <RoomForm seated={`${team}/${agent}`} onClose={close} />} />
      </Stack>
    </Sheet>
  );
}

function Seat({ room: { team, name: room }, address }: { room: ContactView; address: string }): ReactNode {
  const members = useRead('room.get', { team, room }).data?.members ?? [];
  const update = useChange('room.update');
  const others = members.filter((member) => member !== address);
  return (
    <Checkbox
      label={room}
      description={members.join(', ')}
      disabled={members.length === 0}
      checked={members.includes(address)}
      onChange={({ target }) => update.mutate({ team, room, members: target.checked ? [...others, address] : others })}
    />
  );
}
