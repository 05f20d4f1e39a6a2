import { Button, Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EdgeFile } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useTeam } from '../api/live-team.js';
import { useChange } from '../api/queries.js';
import { api } from '../api/session.js';
import NewBot from '../bots/new-bot.js';
import { t } from '../language/language.js';
import { DEFAULT_TEAM } from '../paths.js';
import { IconButton } from '../ui/buttons.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, Listing, Row } from '../ui/listing.js';
import { Quiet, Section } from '../ui/page.js';
import { showWarnings } from '../ui/warnings.js';
import { linkKey, type Link } from './layout.js';

/** All that can be done on the canvas can be done here with a keyboard. */
export function GraphEditor({ pick }: { pick: (link?: Link) => void }): ReactNode {
  const { name: team, edges, lists_edges, members } = useTeam();
  const remove = useChange('edge.delete');
  const add = (
    <Button variant="default" leftSection={<Plus />} disabled={members.length < 2} onClick={() => pick()}>
      {t('New edge')}
    </Button>
  );
  return (
    <Stack className="side-body" gap="xl">
      <Section title={t('Members')}>
        <Group gap={6}>
          <AddButton label={t('New Agent')} form={(close) => <NewBot team={team} stays onClose={close} />} />
          <AddButton label={t('Bring in a bot')} form={(close) => <BringIn onClose={close} />} />
        </Group>
      </Section>
      <Section title={t('Who may wake whom')} action={add}>
        <Quiet>{t('Drag from the dot under a member to another to draw an edge.')}</Quiet>
        <Listing
          query={{ data: edges }}
          hint={
            lists_edges ? t('There are no edges, so only you can wake a member.') : t('Everyone may wake everyone.')
          }
        >
          {({ from, to, label }) => {
            const name = `${from} → ${to}`;
            return (
              <Row key={linkKey({ from, to })} title={name} about={label}>
                <IconButton label={t('Label {{name}}', { name })} onClick={() => pick({ from, to })}>
                  <Pencil />
                </IconButton>
                <IconButton label={t('Delete {{name}}', { name })} onClick={() => remove.mutate({ team, from, to })}>
                  <Trash2 />
                </IconButton>
              </Row>
            );
          }}
        </Listing>
      </Section>
    </Stack>
  );
}

export function EdgeForm({ edge, onClose }: Closable & { edge: EdgeFile | undefined }): ReactNode {
  const { name: team, members } = useTeam();
  const names = members.map(({ name }) => name);
  const { values, bind } = useFields({ from: names[0] ?? '', to: names[1] ?? '', label: '', ...edge });
  const { from, to, label } = values;
  const remove = useChange('edge.delete', { onDone: onClose });
  const submit = (): Promise<unknown> => api().call('edge.set', { team, from, to, label: label.trim() || undefined });
  return (
    <FormDialog title={edge ? `${from} → ${to}` : t('New edge')} action={t('Save')} {...{ submit, onClose }}>
      {!edge && (
        <Group grow>
          <NativeSelect label={t('From')} data={names} {...bind('from')} />
          <NativeSelect label={t('To')} data={names} {...bind('to')} />
        </Group>
      )}
      <TextInput
        label={t('Label')}
        description={t('What the one should wake the other for.')}
        data-autofocus
        {...bind('label')}
      />
      {edge && (
        <Button
          variant="light"
          color="red"
          mr="auto"
          leftSection={<Trash2 />}
          onClick={() => remove.mutate({ team, from, to })}
        >
          {t('Delete the edge')}
        </Button>
      )}
    </FormDialog>
  );
}

function BringIn({ onClose }: Closable): ReactNode {
  const { name: to } = useTeam();
  const addresses = useContacts()
    .filter(
      ({ kind, team, name, father }) =>
        kind === 'bot' && team !== to && !father && !(team === DEFAULT_TEAM && name === 'default'),
    )
    .map(({ team, name }) => `${team}/${name}`);
  const { values, bind } = useFields({ address: '' });
  const [team = '', agent = ''] = values.address.split('/');
  return (
    <FormDialog
      title={t('Bring in a bot')}
      action={t('Move')}
      submit={() => api().call('agent.move', { team, agent, to })}
      onDone={({ warnings }) => showWarnings(warnings)}
      onClose={onClose}
    >
      <NativeSelect
        label={t('Bot')}
        description={
          addresses.length > 0
            ? t(
                'It leaves its team, and brings its memory, skills, routines, Bot Chat, sessions and seats in rooms. Its tasks, edges and browser logins do not come along.',
              )
            : t('No bot can be moved here. Create a new one instead.')
        }
        required
        data={['', ...addresses]}
        {...bind('address')}
      />
    </FormDialog>
  );
}
