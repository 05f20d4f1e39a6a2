import { Autocomplete, Group, NativeSelect, Text, Textarea, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { RoutineView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { explain, useRead } from '../api/queries.js';
import { api } from '../api/session.js';
import { dayAndClock } from '../language/formats.js';
import { t, type Phrase } from '../language/language.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';

/** What the picker offers, and the schedule that each choice writes. */
const RHYTHMS = {
  daily: ['Every day', (hour, minute) => `${minute} ${hour} * * *`],
  weekdays: ['On weekdays', (hour, minute) => `${minute} ${hour} * * 1-5`],
  weekly: ['Every Monday', (hour, minute) => `${minute} ${hour} * * 1`],
  monthly: ['On the first of the month', (hour, minute) => `${minute} ${hour} 1 * *`],
  hourly: ['Every hour', () => 'every hour'],
  once: ['Once, in 30 minutes', () => 'in 30m'],
} satisfies Record<string, [Phrase, (hour: number, minute: number) => string]>;

type Rhythm = keyof typeof RHYTHMS | 'custom';

export function RoutineForm({
  agent,
  routine,
  onClose,
}: Closable & { agent: string; routine?: RoutineView }): ReactNode {
  const { name: team } = useTeam();
  const { values, set, bind } = useFields<
    Record<'name' | 'prompt' | 'schedule' | 'time_zone' | 'at', string> & { rhythm: Rhythm }
  >({
    name: routine?.name ?? '',
    prompt: routine?.prompt ?? '',
    schedule: routine?.schedule ?? RHYTHMS.daily[1](9, 0),
    time_zone: routine?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    rhythm: routine ? 'custom' : 'daily',
    at: '09:00',
  });
  const { rhythm, at, ...saved } = values;
  const pick = (chosen: Rhythm, time: string): void => {
    const [hour = 9, minute = 0] = time ? time.split(':').map(Number) : [];
    set({ rhythm: chosen, at: time, ...(chosen !== 'custom' && { schedule: RHYTHMS[chosen][1](hour, minute) }) });
  };
  const [[schedule], [time_zone]] = [useDebouncedValue(saved.schedule, 250), useDebouncedValue(saved.time_zone, 250)];
  const preview = useRead('schedule.preview', { schedule, time_zone }, { enabled: schedule !== '', smooth: true });
  const submit = (): Promise<unknown> =>
    routine
      ? api().call('routine.update', { team, agent, routine: routine.name, ...saved })
      : api().call('routine.create', { team, agent, ...saved });
  const rhythms = [
    ...Object.entries(RHYTHMS).map(([value, [label]]) => ({ value, label: t(label) })),
    { value: 'custom', label: t('As written below') },
  ];
  return (
    <FormDialog title={routine?.name ?? t('New routine')} action={t('Save')} {...{ submit, onClose }}>
      <TextInput label={t('Name')} required data-autofocus {...bind('name')} />
      <Textarea label={t('What to do each time')} required rows={3} {...bind('prompt')} />
      <Group grow>
        <NativeSelect
          label={t('When')}
          data={rhythms}
          value={rhythm}
          onChange={({ target }) => pick(target.value as Rhythm, at)}
        />
        <TextInput
          label={t('Time')}
          type="time"
          disabled={rhythm === 'custom' || RHYTHMS[rhythm][1].length === 0}
          value={at}
          onChange={({ target }) => pick(rhythm, target.value)}
        />
      </Group>
      <TextInput
        label={t('Schedule')}
        description={t('Cron, or English such as "every 2h" or "weekdays at 9am".')}
        required
        error={preview.error && explain(preview.error)}
        value={saved.schedule}
        onChange={({ target }) => set({ schedule: target.value, rhythm: 'custom' })}
      />
      <Autocomplete
        label={t('Time zone')}
        data={Intl.supportedValuesOf('timeZone')}
        limit={8}
        value={saved.time_zone}
        onChange={(zone) => set({ time_zone: zone })}
      />
      <Text size="xs" c="dimmed" role="status">
        {!preview.error &&
          preview.data &&
          t('Next: {{time}}', { time: preview.data.items.map(dayAndClock).join(' · ') })}
      </Text>
    </FormDialog>
  );
}
