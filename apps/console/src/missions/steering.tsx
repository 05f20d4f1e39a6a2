import { Alert, Button, Group, Menu, NativeSelect, Textarea } from '@mantine/core';
import { Scale, CircleStop } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MissionView } from '#lib/client';
import { useAll, useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { ApprovalCard } from '../inbox/approval-card.js';
import { t } from '../language/language.js';
import { MoreMenu } from '../ui/buttons.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { KINDS, MODES, options } from './words.js';

interface Props {
  mission: MissionView;
}

/** What the mission waits for a person to decide. */
export function Questions({ mission: { team, question } }: Props): ReactNode {
  const gates = useAll('approval.list', { team }).data ?? [];
  const answer = useChange('mission.answer');
  const mayAnswer = useMay('member');
  return (
    <>
      {gates.map((gate) => (
        <ApprovalCard key={gate.id} approval={gate} />
      ))}
      {question && (
        <Alert color="yellow" title={question}>
          <Group gap={6}>
            <Button disabled={!mayAnswer} onClick={() => answer.mutate({ team, go_on: true })}>
              {t('Go on')}
            </Button>
            <Button variant="default" disabled={!mayAnswer} onClick={() => answer.mutate({ team, go_on: false })}>
              {t('Stop and deliver what there is')}
            </Button>
          </Group>
        </Alert>
      )}
    </>
  );
}

export function MissionActions({ mission }: Props): ReactNode {
  const { team, phase, can_overrule } = mission;
  const stop = useChange('mission.stop');
  const [dialog, open] = useDialog();
  const hasEnded = phase === 'ended';
  if (!useMay('member')) return null;
  return (
    <>
      <Button variant="default" onClick={() => open((close) => <Words mission={mission} onClose={close} />)}>
        {hasEnded ? t('Revise') : t('Tell the lead')}
      </Button>
      {!hasEnded && (
        <MoreMenu of={team}>
          <Menu.Item
            leftSection={<Scale />}
            disabled={!can_overrule}
            onClick={() => open((close) => <Overrule mission={mission} onClose={close} />)}
          >
            {t('Overrule the triage')}
          </Menu.Item>
          <Menu.Item leftSection={<CircleStop />} onClick={() => stop.mutate({ team })}>
            {t('Stop and deliver what there is')}
          </Menu.Item>
        </MoreMenu>
      )}
      {dialog}
    </>
  );
}

function Words({ mission: { team, phase }, onClose }: Props & Closable): ReactNode {
  const {
    values: { text },
    bind,
  } = useFields({ text: '' });
  const hasEnded = phase === 'ended';
  const submit = (): Promise<unknown> =>
    hasEnded ? api().call('mission.revise', { team, feedback: text }) : api().call('mission.say', { team, text });
  return (
    <FormDialog title={hasEnded ? t('Revise') : t('Tell the lead')} action={t('Send')} {...{ submit, onClose }}>
      <Textarea
        label={hasEnded ? t('What should be different?') : t('Message')}
        required
        rows={4}
        data-autofocus
        {...bind('text')}
      />
    </FormDialog>
  );
}

function Overrule({ mission: { team, kind = 'document', mode = 'full' }, onClose }: Props & Closable): ReactNode {
  const { values, bind } = useFields({ kind, mode });
  return (
    <FormDialog
      title={t('Overrule the triage')}
      action={t('Save')}
      submit={() => api().call('mission.overrule', { team, ...values })}
      onClose={onClose}
    >
      <NativeSelect label={t('Kind of work')} data={options(KINDS)} {...bind('kind')} />
      <NativeSelect label={t('Mode')} data={options(MODES)} {...bind('mode')} />
    </FormDialog>
  );
}
