import { Badge, Group, Text, Tooltip } from '@mantine/core';
import { CornerUpLeft, Hourglass, Reply, Zap, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { MessageView, TokenView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { BotFace } from '../bots/bot-face.js';
import { clock, speaker } from '../language/formats.js';
import { t } from '../language/language.js';
import { auditPath } from '../paths.js';
import { Logo } from '../ui/face.js';
import { Markdown } from '../ui/markdown.js';
import { MentionedNames } from '../ui/marked-names.js';
import { useNow } from '../ui/time.js';
import { Attachments } from './attachments.js';
import type { Mention } from './lines.js';
import { OUTCOMES } from './outcomes.js';

function Outcome({ mention: { seq, to, outcome, until = 0, then, required } }: { mention: Mention }): ReactNode {
  const { name } = useTeam();
  const isWaiting = outcome === 'deferred' && !then;
  const seconds = Math.max(0, Math.ceil((until - useNow(isWaiting && 1000)) / 1000));
  const [colour, Icon, words] = ((): [string, typeof Zap, string] => {
    if (isWaiting) return ['yellow', Hourglass, t('deferred, wakes in {{seconds}} s', { seconds })];
    if (outcome === 'deferred')
      return then === 'woken' ? ['brand', Zap, t('woken after the cooldown')] : ['gray', ZapOff, t('cancelled')];
    if (outcome === 'woken' || outcome === 'reply')
      return ['brand', outcome === 'reply' ? Reply : Zap, t(OUTCOMES[outcome])];
    return ['red', ZapOff, t('not woken: {{why}}', { why: t(OUTCOMES[outcome]) })];
  })();
  return (
    <Tooltip label={t('See why in the audit')}>
      <Badge component={Link} href={auditPath(name, seq)} color={colour} leftSection={<Icon />} className="outcome">
        {to} · {words}
        {required && required !== 'response' && ` · ${t('ACK required')}`}
      </Badge>
    </Tooltip>
  );
}

interface Props {
  message: MessageView;
  mentions: Mention[];
  answered: MessageView | undefined;
  /** The same author wrote the line above. */
  follows: boolean;
}

export function Message({ message, mentions, answered, follows }: Props): ReactNode {
  const { id, author, text, time, notice, scripted, in_reply_to, attachments } = message;
  return (
    <article className="message" data-message={id} data-follows={follows || undefined} data-notice={notice}>
      {!follows && (notice ? <Logo size={32} /> : <BotFace address={author} size={32} />)}
      <div>
        {!follows && (
          <header>
            <b>{notice ? 'Muster' : speaker(author)}</b>
            <time dateTime={time}>{clock(time)}</time>
            {scripted && <Badge size="sm">{t('scripted')}</Badge>}
          </header>
        )}
        {in_reply_to && (
          <Group gap={5} wrap="nowrap" c="dimmed">
            <CornerUpLeft />
            <Text size="xs" truncate>
              {answered ? `${speaker(answered.author)}: ${answered.text.slice(0, 200)}` : t('an earlier message')}
            </Text>
          </Group>
        )}
        <MentionedNames value={mentions.map(({ to }) => to)}>
          <Markdown text={text} />
        </MentionedNames>
        {attachments && <Attachments files={attachments} />}
        {mentions.length > 0 && (
          <Group gap={5} mt={5}>
            {mentions.map((mention) => (
              <Outcome key={mention.seq} mention={mention} />
            ))}
          </Group>
        )}
      </div>
    </article>
  );
}

/** Hidden from screen readers, which hear the message once it is whole. */
export function Draft({ draft: { agent, text } }: { draft: TokenView }): ReactNode {
  return (
    <div className="message draft" aria-hidden inert>
      <BotFace address={agent} size={32} />
      <div>
        <header>
          <b>{agent}</b>
        </header>
        <Markdown text={text} />
      </div>
    </div>
  );
}
