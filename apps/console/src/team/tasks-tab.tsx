import {
  Badge,
  Button,
  Group,
  MultiSelect,
  NativeSelect,
  Stack,
  Text,
  Textarea,
  TextInput,
  UnstyledButton,
} from '@mantine/core';
import { ListChecks, Lock, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TaskView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAll } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { BotFace } from '../bots/bot-face.js';
import { Loaded } from '../ui/loaded.js';
import { Markdown } from '../ui/markdown.js';
import { Empty, Quiet } from '../ui/page.js';
import { ShowMore } from '../ui/show-more.js';
import { TASK_STATUSES } from './task-statuses.js';
import './board.css';

export default function TasksTab(): ReactNode {
  const tasks = useAll('task.list', { team: useTeam().name, limit: 1000 });
  const [dialog, open] = useDialog();
  const edit = (task?: TaskView): void =>
    open((close) => <TaskForm task={task} tasks={tasks.data ?? []} onClose={close} />);
  const add = useMay('member') && (
    <Button variant="default" leftSection={<Plus />} flex="none" onClick={() => edit()}>
      {t('New task')}
    </Button>
  );
  return (
    <>
      <Loaded query={tasks}>
        {(all) =>
          all.length === 0 ? (
            <Empty
              icon={<ListChecks />}
              title={t('No tasks yet')}
              hint={t('Members note their work here as they go. A task that you add wakes nobody.')}
            >
              {add}
            </Empty>
          ) : (
            <div className="board">
              {Object.entries(TASK_STATUSES).map(([status, [name, colour]], at) => {
                const here = all.filter((task) => task.status === status);
                if (here.length === 0 && at > 2) return null;
                return (
                  <Stack key={status} component="section" aria-label={t(name)} gap={8}>
                    <Group gap={8} px={4}>
                      <Badge color={colour}>{t(name)}</Badge>
                      <Quiet>{here.length}</Quiet>
                    </Group>
                    <ShowMore items={here} step={50}>
                      {(task) => <TaskCard key={task.id} task={task} tasks={all} onClick={() => edit(task)} />}
                    </ShowMore>
                    {status === 'pending' && add}
                  </Stack>
                );
              })}
            </div>
          )
        }
      </Loaded>
      {dialog}
    </>
  );
}

const numbers = (ids: number[]): string => ids.map((id) => `#${id}`).join(', ');

function TaskCard({ task, tasks, onClick }: { task: TaskView; tasks: TaskView[]; onClick: () => void }): ReactNode {
  const { id, subject, owner, blocked_by, note } = task;
  const blocks = tasks.filter((other) => other.blocked_by.includes(id)).map((other) => other.id);
  return (
    <UnstyledButton className="card task" onClick={onClick}>
      <Group gap={6} wrap="nowrap" c="dimmed" fz="xs">
        <Text span inherit mr="auto">
          #{id}
        </Text>
        <span className="one-line">{owner}</span>
        {owner && <BotFace address={owner} size={18} />}
      </Group>
      <Text size="sm" fw={500}>
        {subject}
      </Text>
      {note && (
        <Text size="xs" c="dimmed" lineClamp={2}>
          {note}
        </Text>
      )}
      <Group gap={4}>
        {blocked_by.length > 0 && (
          <Badge color="yellow" maw="100%" leftSection={<Lock />}>
            {t('waits for {{tasks}}', { tasks: numbers(blocked_by) })}
          </Badge>
        )}
        {blocks.length > 0 && <Badge maw="100%">{t('blocks {{tasks}}', { tasks: numbers(blocks) })}</Badge>}
      </Group>
    </UnstyledButton>
  );
}

function TaskForm({ task, tasks, onClose }: Closable & { task?: TaskView; tasks: TaskView[] }): ReactNode {
  const { name: team, members } = useTeam();
  const before = { status: task?.status ?? 'pending', owner: task?.owner ?? '', note: task?.note ?? '' };
  const { values, set, bind } = useFields({ ...before, subject: '', description: '', waits: [] as string[] });
  // Only what was changed here is sent, since an agent may be changing the rest.
  const changed = <Key extends keyof typeof before>(key: Key): (typeof values)[Key] | undefined =>
    values[key] === before[key] ? undefined : values[key];
  const [waits, owner] = [values.waits.map(Number), changed('owner')];
  const submit = (): Promise<unknown> =>
    task
      ? api().call('task.update', {
          team,
          id: task.id,
          status: changed('status'),
          owner,
          note: changed('note'),
          add_blocked_by: waits,
        })
      : api().call('task.create', {
          team,
          subject: values.subject,
          description: values.description || undefined,
          owner,
          blocked_by: waits,
        });
  const others = tasks.filter(({ id }) => id !== task?.id && !task?.blocked_by.includes(id));
  return (
    <FormDialog
      title={task ? `#${task.id} ${task.subject}` : t('New task')}
      action={t('Save')}
      {...{ submit, onClose }}
    >
      {task ? (
        <>
          {task.description && <Markdown text={task.description} />}
          <NativeSelect
            label={t('Status')}
            data={Object.entries(TASK_STATUSES).map(([value, [name]]) => ({ value, label: t(name) }))}
            {...bind('status')}
          />
          <Textarea label={t('Note')} {...bind('note')} />
        </>
      ) : (
        <>
          <TextInput label={t('Subject')} required data-autofocus {...bind('subject')} />
          <Textarea label={t('Description')} {...bind('description')} />
        </>
      )}
      <NativeSelect
        label={t('Owner')}
        data={[{ value: '', label: t('Nobody') }, ...members.map(({ name }) => name)]}
        {...bind('owner')}
      />
      <MultiSelect
        label={t('Waits for')}
        placeholder={t('Choose tasks')}
        searchable
        limit={50}
        data={others.map(({ id, subject }) => ({ value: `${id}`, label: `#${id} ${subject}` }))}
        value={values.waits}
        onChange={(chosen) => set({ waits: chosen })}
      />
    </FormDialog>
  );
}
