import { Badge, Group, Menu, Stack, Text } from '@mantine/core';
import { History, Pause, Pencil, Play, Plus, Trash2, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OfRoutine, RoutineView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAll, useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { dayAndClock } from '../language/formats.js';
import { t, type Phrase } from '../language/language.js';
import { IconButton, MoreMenu } from '../ui/buttons.js';
import { Sheet, useDialog, type Closable } from '../ui/dialog.js';
import { ConfirmDelete, Listing, Row } from '../ui/listing.js';
import { Loaded } from '../ui/loaded.js';
import { Quiet, Section } from '../ui/page.js';
import { RoutineForm } from './routine-form.js';

const STATUSES: Partial<Record<RoutineView['status'], [Phrase, string]>> = {
  running: ['Running', 'green'],
  paused: ['Paused', 'yellow'],
  done: ['Completed', 'gray'],
};

export function Routines({ agent }: { agent: string }): ReactNode {
  const routines = useAll('routine.list', { team: useTeam().name, agent });
  const [dialog, open] = useDialog();
  const add = useMay('member') && (
    <IconButton label={t('New routine')} onClick={() => open((close) => <RoutineForm agent={agent} onClose={close} />)}>
      <Plus />
    </IconButton>
  );
  return (
    <Section title={t('Routines')} action={add}>
      <Loaded query={routines}>
        {(all) =>
          all.length === 0 ? (
            <Quiet>{t('A routine is a prompt on a schedule. Its result lands in this chat.')}</Quiet>
          ) : (
            all.map((routine) => <Routine key={routine.name} view={routine} />)
          )
        }
      </Loaded>
      {dialog}
    </Section>
  );
}

function Routine({ view }: { view: RoutineView }): ReactNode {
  const {
    team,
    agent,
    name,
    schedule,
    time_zone,
    status,
    paused,
    upcoming: [next],
    failures,
    last_run,
  } = view;
  const address = { team, agent, routine: name };
  const [run, toggle] = [useChange('routine.run'), useChange(paused ? 'routine.resume' : 'routine.pause')];
  const isLocked = !useMay('member');
  const [dialog, open] = useDialog();
  const badge = STATUSES[status];
  const remove = (close: () => void): ReactNode => (
    <ConfirmDelete
      name={name}
      warning={t('It will not fire again.')}
      submit={() => api().call('routine.delete', address)}
      onClose={close}
    />
  );
  return (
    <Stack className="card" gap={0} px="sm" pt={6} pb="xs" role="group" aria-label={name}>
      <Group gap={6} wrap="nowrap">
        <Text size="sm" fw={600} mr="auto" truncate>
          {name}
        </Text>
        {badge && <Badge color={badge[1]}>{t(badge[0])}</Badge>}
        <MoreMenu of={name}>
          <Menu.Item leftSection={<Zap />} disabled={isLocked} onClick={() => run.mutate(address)}>
            {t('Run now')}
          </Menu.Item>
          <Menu.Item
            leftSection={paused ? <Play /> : <Pause />}
            disabled={isLocked}
            onClick={() => toggle.mutate(address)}
          >
            {paused ? t('Resume') : t('Pause')}
          </Menu.Item>
          <Menu.Item
            leftSection={<Pencil />}
            disabled={isLocked}
            onClick={() => open((close) => <RoutineForm agent={agent} routine={view} onClose={close} />)}
          >
            {t('Edit')}
          </Menu.Item>
          <Menu.Item
            leftSection={<History />}
            onClick={() => open((close) => <Runs address={address} onClose={close} />)}
          >
            {t('History')}
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 />} c="red" disabled={isLocked} onClick={() => open(remove)}>
            {t('Delete')}
          </Menu.Item>
        </MoreMenu>
      </Group>
      <Text size="xs">
        {schedule} · {time_zone}
      </Text>
      <Text size="xs" c="dimmed">
        {next && !paused && t('Next: {{time}}', { time: dayAndClock(next) })}
      </Text>
      <Text size="xs" c="red">
        {failures > 0 && t('The last run failed: {{why}}', { why: last_run?.reason ?? '' })}
      </Text>
      {dialog}
    </Stack>
  );
}

function Runs({ address, onClose }: Closable & { address: OfRoutine }): ReactNode {
  const runs = useRead('routine.history', { ...address, limit: 50 });
  return (
    <Sheet title={t('History of {{name}}', { name: address.routine })} size="lg" onClose={onClose}>
      <Listing query={{ ...runs, data: runs.data?.items }} hint={t('It has not run yet. Choose Run now to try it.')}>
        {({ started_at, status, result, reason }) => (
          <Row key={started_at} title={dayAndClock(started_at)} about={(result ?? reason)?.slice(0, 400)}>
            <Badge color={status === 'failed' ? 'red' : 'gray'}>{status}</Badge>
          </Row>
        )}
      </Listing>
    </Sheet>
  );
}
