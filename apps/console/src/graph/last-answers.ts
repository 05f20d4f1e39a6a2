import { useState } from 'react';
import type { WireEvent } from '#lib/client';
import { useFeed, useTeam } from '../api/live-team.js';
import { useRead } from '../api/queries.js';

/** How far back in the log a member's last turn is looked for. */
const RECENT = 5000;
const MOST = 1000;

export interface LastAnswer {
  time: string;
  /** From the start of the turn to its end, in milliseconds. */
  took: number;
}

export function useLastAnswers(): Map<string, LastAnswer> {
  const { name: team, seq } = useTeam();
  const [until] = useState(seq);
  const [live, setLive] = useState<WireEvent[]>([]);
  useFeed((item) => {
    if (item.type === 'turn.started' || item.type === 'turn.ended') setLive((before) => [...before.slice(-MOST), item]);
  });
  const request = { team, type: 'turn.started,turn.ended', after: Math.max(0, until - RECENT), limit: MOST };
  const past = (useRead('audit.log', request, { fixed: true }).data?.items ?? []) as WireEvent[];

  const starts = new Map<number, string>();
  const answers = new Map<string, LastAnswer>();
  for (const { type, seq, time, data } of [...past, ...live]) {
    if (type === 'turn.started') starts.set(seq, time);
    const start = type === 'turn.ended' && starts.get(data.turn);
    if (start) answers.set(data.agent, { time, took: Date.parse(time) - Date.parse(start) });
  }
  return answers;
}
