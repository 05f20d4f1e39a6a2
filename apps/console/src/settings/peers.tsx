import { Badge, Checkbox, Group, NativeSelect, PasswordInput, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { NewExposure } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useAll } from '../api/queries.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { DEFAULT_TEAM } from '../paths.js';
import { TeamChooser } from '../team/chooser.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { AddButton, DeleteButton, Listing, Row } from '../ui/listing.js';
import { Section } from '../ui/page.js';
import { SecretSheet } from '../ui/secret.js';
import { showWarnings } from '../ui/warnings.js';

export function Peers(): ReactNode {
  return (
    <>
      <Section
        title={t('Peers')}
        about={t('Agents elsewhere that speak A2A. Your bots reach one as peer:NAME.')}
        action={<AddButton label={t('New peer')} form={(close) => <PeerForm onClose={close} />} />}
      >
        <Listing
          query={useAll('peer.list', {})}
          hint={t('Add one with the address and the key that its owner gave you.')}
        >
          {({ name, url }) => (
            <Row key={name} title={name} about={url}>
              <DeleteButton
                name={name}
                warning={t('Your bots can no longer reach it.')}
                submit={() => api().call('peer.remove', { name })}
              />
            </Row>
          )}
        </Listing>
      </Section>
      <Exposures />
    </>
  );
}

function PeerForm({ onClose }: Closable): ReactNode {
  const { values, bind } = useFields({ name: '', url: '', key: '' });
  return (
    <FormDialog
      title={t('New peer')}
      action={t('Save')}
      submit={() => api().call('peer.add', { ...values, key: values.key.trim() || undefined })}
      onDone={({ problem }) => showWarnings(problem ? [problem] : [])}
      onClose={onClose}
    >
      <TextInput label={t('Name')} required data-autofocus {...bind('name')} />
      <TextInput label="URL" type="url" required {...bind('url')} />
      <PasswordInput
        label={t('Key')}
        description={t('Stored encrypted, and never shown again.')}
        autoComplete="off"
        {...bind('key')}
      />
    </FormDialog>
  );
}

function Exposures(): ReactNode {
  const [team, setTeam] = useState(DEFAULT_TEAM);
  const [dialog, open] = useDialog();
  const show = ({ peer, key }: NewExposure): void =>
    open((close) => <SecretSheet title={peer} secret={key} onClose={close} />);
  const actions = (
    <Group gap={6}>
      <TeamChooser team={team} choose={setTeam} />
      <AddButton label={t('Expose')} form={(close) => <ExposureForm team={team} onDone={show} onClose={close} />} />
    </Group>
  );
  return (
    <Section title={t('Exposed to peers')} action={actions}>
      <Listing
        query={useAll('exposure.list', { team })}
        hint={t('Nothing of this team is exposed. Expose it, or one bot, to let a peer give it tasks.')}
      >
        {({ id, peer, agent, path, memory, tools }) => (
          <Row key={id} title={`${peer} → ${agent ?? team}`} about={location.origin + path}>
            {memory && <Badge color="yellow">{t('Memory')}</Badge>}
            {tools && <Badge color="yellow">{t('Tools')}</Badge>}
            <DeleteButton
              name={`${peer} → ${agent ?? team}`}
              warning={t('Its key stops working, and its open tasks are stopped.')}
              submit={() => api().call('exposure.delete', { team, exposure: id })}
            />
          </Row>
        )}
      </Listing>
      {dialog}
    </Section>
  );
}

function ExposureForm({
  team,
  ...props
}: Closable & { team: string; onDone: (exposure: NewExposure) => void }): ReactNode {
  const bots = useContacts()
    .filter((one) => one.kind === 'bot' && one.team === team && !one.father)
    .map(({ name }) => name);
  const choices =
    team === DEFAULT_TEAM ? bots : [{ value: '', label: t('The whole team, with its state and tasks') }, ...bots];
  const { values, set, bind } = useFields({
    peer: '',
    agent: (team === DEFAULT_TEAM && bots[0]) || '',
    memory: false,
    tools: false,
  });
  const submit = (): Promise<NewExposure> =>
    api().call('exposure.create', { team, ...values, agent: values.agent || undefined });
  return (
    <FormDialog title={t('Expose')} action={t('Create')} submit={submit} {...props}>
      <TextInput label={t('Name of the peer')} required data-autofocus {...bind('peer')} />
      <NativeSelect label={t('Bot')} data={choices} {...bind('agent')} />
      <Checkbox
        label={t('Agents may use their memory for this peer')}
        checked={values.memory}
        onChange={({ target }) => set({ memory: target.checked })}
      />
      <Checkbox
        label={t('Agents may use their tools and files for this peer')}
        checked={values.tools}
        onChange={({ target }) => set({ tools: target.checked })}
      />
    </FormDialog>
  );
}
