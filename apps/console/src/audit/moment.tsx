import { Badge, Group, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { EdgeFile, MemberThen, MemberView, Moment, TimelineEntry, WireEvent } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { Canvas, type Card } from '../graph/canvas.js';
import { pulseOf, type Pulse } from '../graph/pulses.js';
import { exactClock, whole } from '../language/formats.js';
import { t, type Phrase } from '../language/language.js';
import { TASK_STATUSES } from '../team/task-statuses.js';
import { Quiet } from '../ui/page.js';

function cardOf(
  { name, profile, doing: [doing], paused }: MemberThen,
  { gates, ...team }: Moment,
  now: MemberView[],
): Card {
  const avatar = (profile.avatar as string | undefined) ?? now.find((member) => member.name === name)?.avatar;
  if (paused || team.paused) return { name, avatar, status: 'paused' };
  if (!doing) return { name, avatar, status: 'idle' };
  return { name, avatar, status: gates.some(({ agent }) => agent === name) ? 'waiting' : 'working' };
}

/** The latest mention stays lit for as long as its chain is open. */
function pulsesAt({ seq, chains }: Moment, entries: TimelineEntry[]): Pulse[] {
  const past = entries.filter((entry) => entry.seq <= seq && chains.some(({ id }) => id === entry.chain));
  const pulses = past.flatMap((entry) => pulseOf(entry as WireEvent) ?? []);
  return pulses.filter(({ cause }) => cause === pulses.at(-1)?.cause);
}

/** The team as it was at one event. */
export function MomentView({ moment, entries }: { moment: Moment; entries: TimelineEntry[] }): ReactNode {
  const { members, state, tasks, gates, cooldowns, spent } = moment;
  const now = useTeam().members;
  const everyone = members.flatMap((from) =>
    members.filter((to) => to !== from).map((to) => ({ from: from.name, to: to.name })),
  );
  const { edges = everyone, entry } = moment.settings as { edges?: EdgeFile[]; entry?: string };
  const statuses: Record<string, [Phrase, string]> = TASK_STATUSES;
  return (
    <>
      <Canvas
        cards={members.map((member) => cardOf(member, moment, now))}
        {...{ edges, entry }}
        pulses={pulsesAt(moment, entries)}
      />
      <div className="then" role="group" aria-label={t('The team at this event')} tabIndex={0}>
        <Facts title={t('Team State')}>
          {state.map(({ key, thread, version, value }) => (
            <Fact key={`${thread} ${key}`} name={key} badge={`v${version}`} colour="brand">
              {JSON.stringify(value).slice(0, 300)}
            </Fact>
          ))}
        </Facts>
        <Facts title={t('Tasks')}>
          {tasks.map(({ id, subject, status, owner }) => {
            const [phrase, colour] = statuses[status] ?? TASK_STATUSES.pending;
            return (
              <Fact key={id} name={subject} badge={t(phrase)} colour={colour}>
                {owner}
              </Fact>
            );
          })}
        </Facts>
        <Facts title={t('Limits')}>
          {[
            ...gates.map(({ id, agent, tool }) => (
              <Fact key={id} name={`${agent}: ${tool}`} badge={t('Waiting')} colour="yellow" />
            )),
            ...cooldowns.map(({ from, to, thread, until }) => (
              <Fact key={`${from} ${to} ${thread}`} name={`${from} → ${to}`}>
                {t('Cooldown until {{time}}', { time: exactClock(until) })}
              </Fact>
            )),
            <Fact key="spent" name={t('{{tokens}} tokens that day', { tokens: whole(spent) })} />,
          ]}
        </Facts>
      </div>
    </>
  );
}

const MOST_FACTS = 50;

function Facts({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  return (
    <Stack gap={6} miw={0}>
      <Title order={2} size="h3" c="dimmed" fw={500}>
        {title}
      </Title>
      {children.length === 0 ? <Quiet>{t('None')}</Quiet> : children.slice(0, MOST_FACTS)}
      {children.length > MOST_FACTS && <Quiet>+{children.length - MOST_FACTS}</Quiet>}
    </Stack>
  );
}

function Fact({
  name,
  badge,
  colour,
  children,
}: {
  name: string;
  badge?: string;
  colour?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div>
      <Group gap={6} wrap="nowrap">
        <Text size="sm" fw={500} truncate>
          {name}
        </Text>
        {badge && <Badge color={colour}>{badge}</Badge>}
      </Group>
      <Text size="xs" c="dimmed" lineClamp={3}>
        {children}
      </Text>
    </div>
  );
}
