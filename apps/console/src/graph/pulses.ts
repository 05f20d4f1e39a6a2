import { useEffect, useState } from 'react';
import type { WireEvent } from '#lib/client';
import { useFeed } from '../api/live-team.js';
import type { Mention } from '../chat/lines.js';
import type { Link } from './layout.js';

/** A mention or an answer on its way from one member to another. */
export interface Pulse extends Link {
  seq: number;
  outcome: Mention['outcome'];
  /** Mentions in one message travel together. */
  cause: number | null;
}

export function pulseOf({ type, seq, cause, data }: WireEvent): Pulse | undefined {
  if (type === 'mention.recorded') return { seq, cause, from: data.from, to: data.to, outcome: data.outcome };
  if (type === 'cooldown.ended') return { seq, cause, from: data.from, to: data.to, outcome: 'woken' };
  if (type === 'wake.queued' && data.from) return { seq, cause, from: data.from, to: data.agent, outcome: 'reply' };
  return undefined;
}

export function toneOf({ outcome }: Pulse): 'wakes' | 'answers' | 'waits' | 'stopped' {
  if (outcome === 'woken') return 'wakes';
  if (outcome === 'reply') return 'answers';
  return outcome === 'deferred' ? 'waits' : 'stopped';
}

const SHOWN_FOR = 1100;
const MOST_BEHIND = 12;

/** The pulses to show now. A quick team is done before the eye can follow, so they are played one after another. */
export function usePulses(): Pulse[] {
  const [queue, setQueue] = useState<Pulse[]>([]);
  useFeed((item) => {
    const pulse = item.type === 'token' ? undefined : pulseOf(item);
    if (pulse) setQueue((before) => [...before, pulse].slice(-MOST_BEHIND));
  });
  const cause = queue[0]?.cause;
  useEffect(() => {
    if (cause === undefined) return;
    const timer = setTimeout(() => setQueue((before) => before.filter((pulse) => pulse.cause !== cause)), SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [cause]);
  return queue.filter((pulse) => pulse.cause === cause);
}
