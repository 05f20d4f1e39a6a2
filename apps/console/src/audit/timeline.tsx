import { Alert, Button, Group, Stack, Switch, Text, Title } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef, type ReactNode } from 'react';
import type { TimelineEntry } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useRead } from '../api/queries.js';
import { exactClock } from '../language/formats.js';
import { t } from '../language/language.js';
import { Sheet, useDialog, type Closable } from '../ui/dialog.js';
import { Loaded } from '../ui/loaded.js';
import { Verbatim } from '../ui/page.js';

const BLOCK = 100;
const MARGIN = 60;

interface Entries {
  data: TimelineEntry[] | undefined;
  error: UseQueryResult['error'];
}

/** The events around a position. Whole blocks are read, so that small moves of the slider need no request. */
export function useEntries(at: number, last: number): Entries {
  const after = Math.max(0, Math.floor(at / BLOCK) - 1) * BLOCK;
  const request = { team: useTeam().name, after, until: Math.min(last, after + 3 * BLOCK), limit: 3 * BLOCK };
  const { data, error } = useRead('audit.log', request, { fixed: true, smooth: true });
  return { data: data?.items, error };
}

interface Props {
  entries: Entries;
  position: number;
  /** The event whose causes are shown. */
  explained: number | undefined;
  choose: (seq: number) => void;
  showsAll: boolean;
  setShowsAll: (all: boolean) => void;
}

export function Timeline({ entries, position, explained, choose, showsAll, setShowsAll }: Props): ReactNode {
  const current = entries.data?.findLast(({ seq }) => seq <= position)?.seq;
  const row = useRef<HTMLButtonElement>(null);
  const first = entries.data?.[0]?.seq;
  useEffect(() => {
    // Only the list moves: on a narrow screen the page scrolls too, and would take the graph out of sight.
    const { offsetTop = 0, offsetHeight = 0, parentElement: list } = row.current ?? {};
    if (!list) return;
    const [least, most] = [offsetTop + offsetHeight + MARGIN - list.clientHeight, offsetTop - MARGIN];
    list.scrollTop = Math.max(least, Math.min(most, list.scrollTop));
  }, [current, first, showsAll, explained]);
  return (
    <section className="side wide" aria-label={t('Timeline')}>
      <Group justify="space-between" px="md" py="xs">
        <Title order={2}>{t('Timeline')}</Title>
        <Switch
          size="xs"
          label={t('Bookkeeping')}
          checked={showsAll}
          onChange={({ target }) => setShowsAll(target.checked)}
        />
      </Group>
      <Loaded query={entries}>
        {(items) => (
          <div className="timeline">
            {items.map((entry) => (
              <button
                key={entry.seq}
                ref={entry.seq === current ? row : undefined}
                className="entry"
                data-tone={entry.tone}
                data-future={entry.seq > position || undefined}
                aria-current={entry.seq === current}
                onClick={() => choose(entry.seq)}
              >
                <Sentence entry={entry} />
                <time dateTime={entry.time}>{exactClock(entry.time)}</time>
              </button>
            ))}
          </div>
        )}
      </Loaded>
      {explained !== undefined && <Why seq={Math.min(explained, position)} choose={choose} />}
    </section>
  );
}

function Sentence({ entry: { seq, who, what } }: { entry: TimelineEntry }): ReactNode {
  return (
    <>
      <span className="seq">{seq}</span>
      <span className="sentence" lang="en">
        <b>{who}</b> {what}
      </span>
    </>
  );
}

function Why({ seq, choose }: { seq: number; choose: (seq: number) => void }): ReactNode {
  const why = useRead('audit.why', { team: useTeam().name, seq }, { fixed: true, smooth: true });
  const [dialog, open] = useDialog();
  const event = why.data?.items.at(-1);
  const inspect = (close: () => void): ReactNode => (
    <Sheet title={`${event?.seq} ${event?.type}`} size="lg" onClose={close}>
      <Verbatim value={event?.data} />
    </Sheet>
  );
  return (
    <section className="why" aria-label={t('Why')}>
      <Group gap={4} px="md" pt={8} pb={4}>
        <Title order={3} mr="auto">
          {t('Why')}
        </Title>
        {event?.type === 'model.answered' && (
          <Button
            variant="subtle"
            size="compact-xs"
            onClick={() => open((close) => <Prompt seq={seq} onClose={close} />)}
          >
            {t('Prompt')}
          </Button>
        )}
        <Button variant="subtle" size="compact-xs" onClick={() => open(inspect)}>
          {t('Data')}
        </Button>
      </Group>
      <Loaded query={why}>
        {({ items, rules }) => (
          <>
            {rules.map((rule) => (
              <Alert key={rule.seq} color="yellow" role="note" p="xs" mx="md" mb={4} fz="sm" flex="none" lang="en">
                <b>{rule.rule}</b> {rule.explanation}
              </Alert>
            ))}
            <div className="timeline">
              {items.toReversed().map((entry) => (
                <button key={entry.seq} className="entry" data-tone={entry.tone} onClick={() => choose(entry.seq)}>
                  <Sentence entry={entry} />
                </button>
              ))}
            </div>
          </>
        )}
      </Loaded>
      {dialog}
    </section>
  );
}

function Prompt({ seq, onClose }: Closable & { seq: number }): ReactNode {
  return (
    <Sheet title={t('Prompt')} size="xl" onClose={onClose}>
      <Loaded query={useRead('audit.prompt', { team: useTeam().name, seq }, { fixed: true })}>
        {({ agent, model, matches, system, messages, answer }) => (
          <Stack gap="xs">
            <Text size="sm" c={matches ? 'green' : 'red'}>
              {agent} · {model} · {t(matches ? 'Rebuilt exactly as it was sent.' : 'This differs from what was sent.')}
            </Text>
            <Verbatim value={system} />
            <Verbatim value={messages} />
            <Verbatim value={answer} />
          </Stack>
        )}
      </Loaded>
    </Sheet>
  );
}
