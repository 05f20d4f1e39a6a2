import { Badge, Group, Slider, Text } from '@mantine/core';
import { useThrottledValue } from '@mantine/hooks';
import { Pause, Play, StepBack, StepForward } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { useTeam } from '../api/live-team.js';
import { useRead } from '../api/queries.js';
import { dayAndClock, whole } from '../language/formats.js';
import { t } from '../language/language.js';
import { IconButton } from '../ui/buttons.js';
import { Loaded } from '../ui/loaded.js';
import { AuditActions } from './actions.js';
import { MomentView } from './moment.js';
import { Timeline, useEntries } from './timeline.js';
import './audit.css';

const BEAT = 900;

export default function AuditTab(): ReactNode {
  const { name: team, seq: last } = useTeam();
  const linked = Number.parseInt(useSearchParams()[0].get('at') ?? '');
  // Undefined follows the present.
  const [chosen, setChosen] = useState(linked > 0 ? linked : undefined);
  const [isPlaying, setPlaying] = useState(false);
  const [showsAll, setShowsAll] = useState(false);
  const position = Math.min(chosen ?? last, last);
  const at = useThrottledValue(position, 80);

  const moment = useRead('audit.show', { team, at }, { fixed: true, smooth: true });
  const entries = useEntries(at, last);
  const shown = entries.data?.filter(({ seq, tone }) => showsAll || tone !== 'bookkeeping' || seq === chosen) ?? [];

  const goTo = (seq: number): void => setChosen(seq >= last ? undefined : Math.max(1, seq));
  const forward = (): void => goTo(shown.find(({ seq }) => seq > position)?.seq ?? position + 1);
  const back = (): void => goTo(shown.findLast(({ seq }) => seq < position)?.seq ?? position - 1);
  const beat = useEffectEvent(() => (chosen === undefined ? setPlaying(false) : forward()));
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(() => beat(), BEAT);
    return () => clearInterval(timer);
  }, [isPlaying]);
  const play = (): void => {
    if (!isPlaying && chosen === undefined) goTo(1);
    setPlaying(!isPlaying);
  };

  return (
    <>
      <div className="scrubber">
        <Group gap={2} wrap="nowrap">
          <IconButton label={t('Previous event')} onClick={back}>
            <StepBack />
          </IconButton>
          <IconButton
            label={isPlaying ? t('Pause the replay') : t('Replay')}
            variant="filled"
            color="brand"
            radius="xl"
            onClick={play}
          >
            {isPlaying ? <Pause /> : <Play />}
          </IconButton>
          <IconButton label={t('Next event')} onClick={forward}>
            <StepForward />
          </IconButton>
        </Group>
        <Slider
          flex={1}
          miw={160}
          min={1}
          max={last}
          value={position}
          onChange={goTo}
          label={null}
          thumbLabel={t('Event')}
          thumbSize={18}
        />
        <div className="position">
          <Text size="sm" fw={600}>
            {t('Event {{at}} of {{last}}', { at: whole(position), last: whole(last) })}{' '}
            {chosen === undefined && (
              <Badge component="span" color="green">
                {t('now')}
              </Badge>
            )}
          </Text>
          <Text size="xs" c="dimmed">
            {moment.data ? dayAndClock(moment.data.time) : '…'}
          </Text>
        </div>
        <AuditActions at={position} />
      </div>
      <div className="split audit">
        <div className="column">
          <Loaded query={moment}>{(then) => <MomentView moment={then} entries={entries.data ?? []} />}</Loaded>
        </div>
        <Timeline
          {...{ position, showsAll, setShowsAll }}
          entries={{ ...entries, data: entries.data && shown }}
          explained={isPlaying ? undefined : chosen}
          choose={setChosen}
        />
      </div>
    </>
  );
}
