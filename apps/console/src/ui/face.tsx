import { Badge, Group, Text } from '@mantine/core';
import { UserRound } from 'lucide-react';
import { memo, type CSSProperties, type ReactNode } from 'react';
import type { MemberView } from '#lib/client';
import { t, type Phrase } from '../language/language.js';
import logo from './logo.svg';

interface Props {
  name: string;
  /** An emoji, or an image as a data: URL. */
  avatar?: string;
  size?: number;
}

const firstSign = (text: string): string => new Intl.Segmenter().segment(text).containing(0)?.segment ?? '';

function tile(name: string, size: number): CSSProperties {
  // The hues from 50 to 150 are left out: dark, they look like mud.
  const hue = 150 + [...name].reduce((sum, sign) => (sum * 31 + (sign.codePointAt(0) ?? 0)) % 260, 0);
  return { width: size, height: size, fontSize: size * 0.56, '--hue': hue } as CSSProperties;
}

/** The sign is drawn by the style sheet, so that it is no part of the text around it. */
export const Face = memo(function Face({ name, avatar, size = 28 }: Props): ReactNode {
  const style = tile(name, size);
  if (avatar?.startsWith('data:image/')) return <img className="face" src={avatar} alt="" style={style} />;
  if (name === 'user')
    return (
      <Tile size={size}>
        <UserRound />
      </Tile>
    );
  return <span className="face" data-sign={firstSign(avatar ?? name.toUpperCase())} style={style} aria-hidden />;
});

export function Tile({ size = 28, children }: { size?: number; children: ReactNode }): ReactNode {
  return (
    <span className="face" style={{ width: size, height: size }} aria-hidden>
      {children}
    </span>
  );
}

export function TeamFace({ name, size = 28 }: Props): ReactNode {
  return <span className="face team" data-sign={firstSign(name.toUpperCase())} style={tile(name, size)} aria-hidden />;
}

export function Logo({ size = 22 }: { size?: number }): ReactNode {
  return <img src={logo} alt="" width={size} height={size} />;
}

const STATUSES: Record<MemberView['status'], Phrase> = {
  idle: 'Idle',
  working: 'Working',
  waiting: 'Waiting',
  paused: 'Paused',
  moving: 'Moving',
};

export function Status({ status, detail }: { status: MemberView['status']; detail?: string }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap" miw={0}>
      <span className="dot" data-status={status} />
      <Text span size="xs" c="dimmed" truncate>
        {detail ?? t(STATUSES[status])}
      </Text>
    </Group>
  );
}

export function NeedsYou(): ReactNode {
  return <Badge color="yellow">{t('Needs you')}</Badge>;
}
