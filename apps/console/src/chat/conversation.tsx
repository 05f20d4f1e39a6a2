import { Button, Divider, Group, Loader, Text } from '@mantine/core';
import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react';
import type { ApprovalView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { ApprovalCard } from '../inbox/approval-card.js';
import { day } from '../language/formats.js';
import { t } from '../language/language.js';
import { Loaded } from '../ui/loaded.js';
import { Note, ToolLine } from './asides.js';
import type { Line } from './lines.js';
import { Draft, Message } from './message.js';
import { useReadMark } from './read-mark.js';
import { useConversation } from './use-conversation.js';
import './chat.css';

/** A page that is left open starts again from the latest messages after this many events, so that it stays quick. */
const MOST_HEARD = 3000;
const SAME_BREATH = 5 * 60_000;

interface Props {
  thread: string;
  empty: ReactNode;
  /** For a room, whose bots work in threads of their own: who does, and at which gates they wait. */
  elsewhere?: { busy: string[]; gates: ApprovalView[] };
}

export function Conversation(props: Props): ReactNode {
  const [opening, setOpening] = useState(0);
  return <Lines key={`${opening} ${props.thread}`} {...props} reopen={setOpening} />;
}

function Lines({
  thread,
  empty,
  elsewhere,
  reopen,
}: Props & { reopen: (next: (count: number) => number) => void }): ReactNode {
  const team = useTeam();
  const { told, error, drafts, heard, earlier, gaps } = useConversation(thread);
  const scroller = useRef<HTMLDivElement>(null);
  const messages = new Map(told?.lines.flatMap((line) => (line.kind === 'message' ? [[line.seq, line.message]] : [])));
  const latest = [...messages.values()].at(-1);
  useReadMark(thread);

  const own = latest?.author === 'user' && latest.id;
  useEffect(() => {
    if (own) scroller.current?.scrollTo({ top: 0 });
  }, [own]);
  useEffect(() => {
    // The column is reversed, so 0 is its end.
    if (heard > MOST_HEARD && (scroller.current?.scrollTop ?? 0) > -50) reopen((count) => count + 1);
  }, [heard, reopen]);

  const isWorking = (name: string): boolean =>
    team.members.some((one) => one.name === name && one.status === 'working');
  const busy = elsewhere?.busy ?? told?.busy.filter(isWorking) ?? [];
  const draw = (line: Line, before: Line | undefined): ReactNode => {
    switch (line.kind) {
      case 'message': {
        const { message } = line;
        // Apart from the team chat, a message always reaches whom it is for.
        const mentions = thread.startsWith('@') ? [] : line.mentions;
        const follows =
          before?.kind === 'message' &&
          before.message.author === message.author &&
          before.message.notice === message.notice &&
          Date.parse(line.time) - Date.parse(before.time) < SAME_BREATH;
        return <Message {...{ message, mentions, follows }} answered={messages.get(message.in_reply_to ?? 0)} />;
      }
      case 'tool':
        return <ToolLine tool={line.tool} />;
      case 'note':
        return <Note event={line.event} agent={line.agent} />;
      case 'approval':
        return <Gate approval={line.approval} />;
    }
  };
  const drawGaps = (from: number, to: number): ReactNode =>
    gaps.all
      .filter(({ after }) => after >= from && after < to)
      .map((gap) => (
        <div key={`${gap.chain} ${gap.after}`} className="aside">
          <Button variant="subtle" size="compact-xs" loading={gaps.isFilling} onClick={() => gaps.fill(gap)}>
            {t('Look for more steps here')}
          </Button>
        </div>
      ));

  return (
    <Loaded query={{ data: told, error }}>
      {({ lines }) => (
        <div className="conversation" ref={scroller} role="log" aria-label={t('Conversation')} tabIndex={0}>
          {lines.length === 0 && busy.length === 0 ? (
            empty
          ) : (
            <div className="lines">
              {earlier && (
                <Button
                  variant="default"
                  display="block"
                  mx="auto"
                  my="sm"
                  loading={earlier.isLoading}
                  onClick={earlier.load}
                >
                  {t('Show earlier messages')}
                </Button>
              )}
              {lines.map((line, at) => {
                const before = lines[at - 1];
                const isNewDay = !before || new Date(before.time).toDateString() !== new Date(line.time).toDateString();
                return (
                  <Fragment key={line.key}>
                    {isNewDay && <Divider label={day(line.time)} color="var(--line)" mx={18} my="xs" />}
                    {draw(line, isNewDay ? undefined : before)}
                    {drawGaps(before ? line.seq : 0, lines[at + 1]?.seq ?? Infinity)}
                  </Fragment>
                );
              })}
              {elsewhere?.gates.map((gate) => (
                <Gate key={`${gate.team}/${gate.id}`} approval={gate} />
              ))}
              {drafts.map((draft) => busy.includes(draft.agent) && <Draft key={draft.call} draft={draft} />)}
              <Group className="aside" gap={8} h={26} wrap="nowrap" aria-hidden>
                {busy.length > 0 && <Loader type="dots" size="xs" color="gray" />}
                <Text size="xs" c="dimmed" truncate>
                  {busy.length > 0 &&
                    t(busy.length === 1 ? '{{names}} is working' : '{{names}} are working', { names: busy.join(', ') })}
                </Text>
              </Group>
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Gate({ approval }: { approval: ApprovalView }): ReactNode {
  return (
    <div className="aside gate">
      <ApprovalCard approval={approval} />
    </div>
  );
}
