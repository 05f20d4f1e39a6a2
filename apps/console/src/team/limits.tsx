import { Button, Group, SimpleGrid, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { LimitsFile } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t, type Phrase } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { Quiet, Section } from '../ui/page.js';

type Limit = keyof LimitsFile;

const LIMITS = Object.entries({
  mentions: 'Members that one turn may wake',
  depth: 'Depth of hand-offs',
  cooldown: 'Cooldown between wakes',
  chain_turns: 'Turns for one request',
  steps: 'Model calls in a turn',
  conversations: 'Conversations at once',
  retries: 'Retries of a failed call',
  model_timeout: 'Time for a model call',
  approval_timeout: 'Wait for an approval',
  budget_timeout: 'Wait for budget',
} satisfies Record<Limit, Phrase>) as [Limit, Phrase][];

export function Limits(): ReactNode {
  const { limits } = useTeam();
  const [dialog, open] = useDialog();
  const edit = useMay('owner') && (
    <Button variant="default" onClick={() => open((close) => <LimitsForm onClose={close} />)}>
      {t('Edit')}
    </Button>
  );
  return (
    <Section title={t('Limits')} about={t('The runtime keeps these, whatever a model says.')} action={edit}>
      <div className="card pairs">
        {LIMITS.map(([key, label]) => (
          <Group key={key} justify="space-between" wrap="nowrap">
            <Quiet>{t(label)}</Quiet>
            <Text size="sm" fw={500}>
              {limits[key]}
            </Text>
          </Group>
        ))}
      </div>
      {dialog}
    </Section>
  );
}

function LimitsForm({ onClose }: Closable): ReactNode {
  const { name: team, limits: before } = useTeam();
  const { values, bind } = useFields(
    Object.fromEntries(LIMITS.map(([key]) => [key, String(before[key])])) as Record<Limit, string>,
  );
  const limits = Object.fromEntries(
    LIMITS.map(([key]) => [key, typeof before[key] === 'number' ? Number(values[key]) : values[key]]),
  );
  return (
    <FormDialog
      title={t('Limits')}
      action={t('Save')}
      size="lg"
      submit={() => api().call('team.configure', { team, limits })}
      onClose={onClose}
    >
      <SimpleGrid cols={2}>
        {LIMITS.map(([key, label]) => (
          <TextInput
            key={key}
            label={t(label)}
            type={typeof before[key] === 'number' ? 'number' : 'text'}
            required
            withAsterisk={false}
            {...bind(key)}
          />
        ))}
      </SimpleGrid>
    </FormDialog>
  );
}
