import { Button, NativeSelect, Text, TextInput } from '@mantine/core';
import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { InstalledPreset, PresetView } from '#lib/client';
import { useAct, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { readParts } from '../files/transfer.js';
import { dayAndClock } from '../language/formats.js';
import { t } from '../language/language.js';
import { teamPath } from '../paths.js';
import { IconButton } from '../ui/buttons.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { Face, TeamFace } from '../ui/face.js';
import { DeleteButton, Listing, Row } from '../ui/listing.js';
import { LoadedPage, PageBody, PageHead, Quiet, Section, Verbatim } from '../ui/page.js';
import { showWarnings } from '../ui/warnings.js';
import { Asks } from './asks.js';

export default function PresetPage(address: { publisher: string; preset: string }): ReactNode {
  const [version, setVersion] = useState<number>();
  const preset = useRead('preset.get', { ...address, version, contents: true }, { smooth: true });
  return (
    <LoadedPage title={address.preset} query={preset}>
      {(view) => <Preset view={view} choose={setVersion} />}
    </LoadedPage>
  );
}

function Preset({ view, choose }: { view: PresetView; choose: (version: number) => void }): ReactNode {
  const { publisher, name, version, versions, description, own, asks, contents, published_at } = view;
  const address = { publisher, preset: name };
  const mayOwn = useMay('owner');
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const save = useAct(async () =>
    download(
      `${name}.preset.json`,
      await readParts((offset) => api().call('preset.export', { ...address, version, offset })),
    ),
  );
  return (
    <>
      <PageHead title={name} icon={<TeamFace name={name} size={22} />}>
        <NativeSelect
          size="xs"
          aria-label={t('Version')}
          data={versions.map((one) => ({ value: `${one}`, label: `v${one}` }))}
          value={version}
          onChange={({ target }) => choose(Number(target.value))}
        />
        <IconButton label={t('Download {{name}}', { name })} loading={save.isPending} onClick={() => save.mutate()}>
          <Download />
        </IconButton>
        {own && mayOwn && (
          <DeleteButton
            name={name}
            warning={t('All of its versions leave the marketplace. Installed copies stay.')}
            submit={() => api().call('preset.unpublish', address)}
            onDone={() => navigate('/marketplace')}
          />
        )}
        {mayOwn && (
          <Button onClick={() => open((close) => <Install view={view} onClose={close} />)}>{t('Install')}</Button>
        )}
      </PageHead>
      <PageBody>
        <div>
          <Text size="lg">{description}</Text>
          <Quiet>
            {publisher} · {dayAndClock(published_at)}
          </Quiet>
        </div>
        <Section title={t('Members')}>
          <Listing query={{ data: contents?.team.agents ?? [] }} hint={t('None')}>
            {(agent) => (
              <Row
                key={agent.name}
                icon={<Face name={agent.name} avatar={agent.avatar} size={32} />}
                title={agent.name}
                about={agent.description ?? agent.title}
              />
            )}
          </Listing>
        </Section>
        <Section title={t('What it asks for')}>
          <Asks asks={asks} />
        </Section>
        <Section title={t('All that it holds')}>
          <Verbatim value={contents} />
        </Section>
      </PageBody>
      {dialog}
    </>
  );
}

function Install({
  view: { publisher, name: preset, version, digest, asks },
  onClose,
}: Closable & { view: PresetView }): ReactNode {
  const { values, bind } = useFields({ as: '' });
  const [granted, setGranted] = useState(new Map<string, string>());
  const credentials = useRead('credential.list', {}, { enabled: asks.credentials.length > 0 }).data?.items ?? [];
  const [, navigate] = useLocation();
  const grants = [...granted]
    .filter(([, credential]) => credential)
    .map(([name, credential]) => ({ name, credential }));
  const submit = (): Promise<InstalledPreset> =>
    api().call('preset.install', {
      publisher,
      preset,
      version,
      accept: digest,
      as: values.as.trim() || undefined,
      grants,
    });
  const onDone = ({ team, warnings }: InstalledPreset): void => {
    showWarnings(warnings);
    navigate(teamPath(team, 'chat'));
  };
  return (
    <FormDialog
      title={t('Install {{name}}', { name: preset })}
      action={t('Accept and install')}
      {...{ submit, onDone, onClose }}
    >
      <Asks asks={asks} />
      <TextInput label={t('Name of the new team')} placeholder={preset} data-autofocus {...bind('as')} />
      {asks.credentials.map(({ name }) => (
        <NativeSelect
          key={name}
          label={t('Your credential for {{name}}', { name })}
          data={[{ value: '', label: t('None') }, ...credentials.map((credential) => credential.name)]}
          value={granted.get(name) ?? ''}
          onChange={({ target }) => setGranted(new Map(granted).set(name, target.value))}
        />
      ))}
    </FormDialog>
  );
}
