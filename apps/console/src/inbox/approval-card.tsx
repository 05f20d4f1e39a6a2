import { Alert, Badge, Button, Code, Group, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ApprovalView, DecideApproval } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { dayAndClock } from '../language/formats.js';
import { t } from '../language/language.js';
import { FormDialog, parseJson, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { Quiet, Verbatim } from '../ui/page.js';
import { placeOf, roomOf } from './places.js';
import { ProposedPlan, ProposedTeam } from './proposals.js';

interface Props {
  approval: ApprovalView;
  /** Outside its conversation, the card says where that is. */
  withPlace?: boolean;
}

export function ApprovalCard({ approval, withPlace }: Props): ReactNode {
  const { id, team, thread, chain, agent, tool, warning, decided, expires_at } = approval;
  const decide = useChange('approval.decide');
  const mayDecide = useMay('member');
  const [dialog, open] = useDialog();
  const contacts = useContacts();
  const room = roomOf(contacts, thread)?.name;
  const given = decided?.arguments ?? approval.arguments;
  return (
    <Stack className="card" p="sm" gap="xs" role="group" aria-label={t('Approval of {{tool}}', { tool })}>
      <Group gap={8}>
        <ShieldQuestion color={decided ? 'var(--dimmed)' : 'var(--warn)'} />
        <Text size="sm" fw={600}>
          {t('{{agent}} asks to run', { agent })} <Code>{tool}</Code>
        </Text>
        {decided && (
          <Badge ml="auto" color={decided.decision === 'allow' ? 'green' : 'red'}>
            {t(decided.decision === 'allow' ? 'Allowed by {{name}}' : 'Denied by {{name}}', {
              name: decided.by.replace(/^user:/, ''),
            })}
          </Badge>
        )}
        {withPlace && (
          <Button component={Link} href={placeOf(contacts, team, thread)} variant="subtle" size="compact-xs" ml="auto">
            {t('Open in {{team}}', { team })}
          </Button>
        )}
      </Group>
      {withPlace && (
        <Quiet>
          {room === undefined
            ? t('Thread {{thread}} · chain {{chain}}', { thread, chain })
            : t('Room {{room}} · chain {{chain}}', { room, chain })}
        </Quiet>
      )}
      {warning && (
        <Alert color="yellow" p="xs">
          {warning}
        </Alert>
      )}
      {tool === 'team_create' && <ProposedTeam proposal={given} isMade={decided?.decision === 'allow'} />}
      {tool === 'mission_plan' && <ProposedPlan proposal={given} />}
      <details open={!decided}>
        <Text component="summary" size="xs" c="dimmed" mb={4} style={{ cursor: 'pointer' }}>
          {t('Exact arguments')}
        </Text>
        <Verbatim value={given} />
      </details>
      {decided?.reason && <Quiet>{decided.reason}</Quiet>}
      {!decided && mayDecide && (
        <Group gap={6}>
          <Button loading={decide.isPending} onClick={() => decide.mutate({ team, id, decision: 'allow' })}>
            {t('Allow')}
          </Button>
          <Button variant="default" onClick={() => open((close) => <Denial approval={approval} onClose={close} />)}>
            {t('Deny')}
          </Button>
          <Button
            variant="subtle"
            color="gray"
            onClick={() => open((close) => <Edit approval={approval} onClose={close} />)}
          >
            {t('Edit')}
          </Button>
          <Text size="xs" c="dimmed" ml="auto">
            {t('Lapses {{time}}', { time: dayAndClock(expires_at) })}
          </Text>
        </Group>
      )}
      {dialog}
    </Stack>
  );
}

function Denial({ approval: { team, id, tool }, onClose }: Props & Closable): ReactNode {
  const { values, bind } = useFields({ reason: '' });
  const submit = (): Promise<unknown> =>
    api().call('approval.decide', { team, id, decision: 'deny', reason: values.reason || undefined });
  return (
    <FormDialog title={t('Approval of {{tool}}', { tool })} action={t('Deny')} danger {...{ submit, onClose }}>
      <TextInput label={t('Reason')} description={t('The agent is told this.')} data-autofocus {...bind('reason')} />
    </FormDialog>
  );
}

function Edit({ approval: { team, id, tool, arguments: given }, onClose }: Props & Closable): ReactNode {
  const { values, bind } = useFields({ json: JSON.stringify(given, null, 2) });
  const submit = (): Promise<unknown> =>
    api().call('approval.decide', {
      team,
      id,
      decision: 'allow',
      arguments: parseJson<DecideApproval['arguments']>(values.json),
    });
  return (
    <FormDialog
      title={t('Approval of {{tool}}', { tool })}
      action={t('Allow as edited')}
      size="lg"
      {...{ submit, onClose }}
    >
      <Textarea
        label={t('Exact arguments')}
        rows={16}
        styles={{ input: { fontFamily: 'monospace' } }}
        data-autofocus
        {...bind('json')}
      />
    </FormDialog>
  );
}
