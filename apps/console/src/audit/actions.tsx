import { Button, Group, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Download, GitFork, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useTeam } from '../api/live-team.js';
import { useAct, useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { whole } from '../language/formats.js';
import { t } from '../language/language.js';
import { teamPath } from '../paths.js';
import { IconButton } from '../ui/buttons.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { Quiet } from '../ui/page.js';

export function AuditActions({ at }: { at: number }): ReactNode {
  const { name: team } = useTeam();
  const [dialog, open] = useDialog();
  const verify = useChange('audit.verify', {
    onDone: ({ flaw, events }) =>
      notifications.show({
        color: flaw ? 'red' : 'green',
        message: flaw?.message ?? t('The log is whole: {{events}} events.', { events: whole(events) }),
        autoClose: !flaw,
      }),
  });
  const save = useAct(async () => {
    const lines = [];
    for await (const line of api().all('audit.export', { team })) lines.push(line, '\n');
    download(`${team}.jsonl`, lines);
  });
  return (
    <Group gap={6} wrap="nowrap" ml="auto">
      <IconButton label={t('Verify the log')} loading={verify.isPending} onClick={() => verify.mutate({ team })}>
        <ShieldCheck />
      </IconButton>
      <IconButton label={t('Export the signed log')} loading={save.isPending} onClick={() => save.mutate()}>
        <Download />
      </IconButton>
      {useMay('owner') && (
        <Button
          variant="default"
          leftSection={<GitFork />}
          onClick={() => open((close) => <Fork from={team} at={at} onClose={close} />)}
        >
          {t('Fork here')}
        </Button>
      )}
      {dialog}
    </Group>
  );
}

function Fork({ from, at, onClose }: Closable & { from: string; at: number }): ReactNode {
  const { values, bind } = useFields({ team: `${from}-${at}` });
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title={t('Fork at event {{at}}', { at })}
      action={t('Fork')}
      submit={() => api().call('audit.fork', { team: values.team, from, at })}
      onDone={({ team }) => navigate(teamPath(team, 'chat'))}
      onClose={onClose}
    >
      <Quiet>{t('The new team has this history up to here, and starts paused. The original does not change.')}</Quiet>
      <TextInput label={t('Name')} required data-autofocus {...bind('team')} />
    </FormDialog>
  );
}
