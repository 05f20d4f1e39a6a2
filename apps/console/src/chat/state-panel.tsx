import { Badge, Checkbox, Group, Menu, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { Database, History, Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StateLine, StateValue } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAll, useChange, useQueried } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { dayAndClock, speaker } from '../language/formats.js';
import { t } from '../language/language.js';
import { IconButton, MoreMenu } from '../ui/buttons.js';
import { FormDialog, parseJson, Sheet, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, Quiet, Section, Verbatim } from '../ui/page.js';
import { ShowMore } from '../ui/show-more.js';

export function StatePanel({ thread }: { thread: string }): ReactNode {
  const { name: team } = useTeam();
  const keys = useAll('state.list', { team, limit: 1000 });
  const [dialog, open] = useDialog();
  const add = useMay('member') && (
    <IconButton label={t('Add a key')} onClick={() => open((close) => <Editor thread={thread} onClose={close} />)}>
      <Plus />
    </IconButton>
  );
  return (
    <Section title={t('Team State')} action={add}>
      <Loaded query={keys}>
        {(all) => (
          <ShowMore
            items={all.filter((line) => (line.thread ?? thread) === thread)}
            step={20}
            empty={
              <Empty
                icon={<Database />}
                title={t('Nothing shared yet')}
                hint={t('What members write for each other appears here, with every version kept.')}
              />
            }
          >
            {(line) => <Entry key={`${line.thread} ${line.key}`} line={line} />}
          </ShowMore>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}

function Entry({ line: { key, thread, version, by } }: { line: StateLine }): ReactNode {
  const { name: team, id } = useTeam();
  const address = { team, key, thread };
  const { data: current } = useQueried(
    ['state.get', { ...address, id, version }],
    (signal) => api().call('state.get', address, { signal }),
    { fixed: true, smooth: true },
  );
  const remove = useChange('state.delete');
  const mayWrite = useMay('member');
  const [dialog, open] = useDialog();
  return (
    <Stack gap={4} role="group" aria-label={key}>
      <Group gap={6} wrap="nowrap">
        <Text size="sm" fw={600} truncate>
          {key}
        </Text>
        <Badge color="brand">v{version}</Badge>
        {thread && <Badge>{t('this thread')}</Badge>}
        <Text size="xs" c="dimmed" ml="auto" truncate>
          {speaker(by)}
        </Text>
        <MoreMenu of={key}>
          <Menu.Item
            leftSection={<History />}
            onClick={() => open((close) => <Versions address={address} onClose={close} />)}
          >
            {t('History')}
          </Menu.Item>
          <Menu.Item
            leftSection={<Pencil />}
            disabled={!mayWrite || !current}
            onClick={() => open((close) => <Editor thread={thread} current={current} onClose={close} />)}
          >
            {t('Edit')}
          </Menu.Item>
          <Menu.Item
            leftSection={<Trash2 />}
            disabled={!mayWrite}
            onClick={() => remove.mutate({ ...address, expected_version: version })}
          >
            {t('Delete')}
          </Menu.Item>
        </MoreMenu>
      </Group>
      {current && <Verbatim value={current.value} />}
      {dialog}
    </Stack>
  );
}

function Versions({
  address,
  onClose,
}: Closable & { address: { team: string; key: string; thread?: string } }): ReactNode {
  return (
    <Sheet title={t('History of {{name}}', { name: address.key })} size="lg" onClose={onClose}>
      <Loaded query={useAll('state.history', { ...address, limit: 1000 })}>
        {(versions) => (
          <Stack>
            <ShowMore items={versions.toReversed()} step={20}>
              {({ seq, version, by, time, value, deleted }) => (
                <Stack key={seq} gap={4}>
                  <Group gap="xs">
                    <Badge color={deleted ? 'red' : 'brand'}>{deleted ? t('deleted') : `v${version}`}</Badge>
                    <Quiet>
                      {speaker(by)} · {dayAndClock(time)}
                    </Quiet>
                  </Group>
                  {!deleted && <Verbatim value={value} />}
                </Stack>
              )}
            </ShowMore>
          </Stack>
        )}
      </Loaded>
    </Sheet>
  );
}

function Editor({ thread, current, onClose }: Closable & { thread?: string; current?: StateValue }): ReactNode {
  const { name: team } = useTeam();
  const { values, set, bind } = useFields({
    key: current?.key ?? '',
    json: current ? JSON.stringify(current.value, null, 2) : '',
    isLocal: current?.thread !== undefined,
  });
  const submit = (): Promise<StateValue> =>
    api().call('state.put', {
      team,
      key: values.key,
      thread: values.isLocal ? thread : undefined,
      value: parseJson(values.json),
      expected_version: current?.version ?? 0,
    });
  return (
    <FormDialog title={current ? t('Edit') : t('Add a key')} action={t('Save')} {...{ submit, onClose }}>
      <TextInput label={t('Key')} required readOnly={Boolean(current)} data-autofocus {...bind('key')} />
      <Textarea label={t('Value, as JSON')} required rows={8} placeholder='"…"' {...bind('json')} />
      {!current && (
        <Checkbox
          label={t('For this thread alone')}
          checked={values.isLocal}
          onChange={({ target }) => set({ isLocal: target.checked })}
        />
      )}
    </FormDialog>
  );
}
