import { useInfiniteQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import type { TokenView, WireEvent } from '#lib/client';
import { useFeed, useTeam } from '../api/live-team.js';
import { isOutage, POLL, useAct, useAll } from '../api/queries.js';
import { readGap, readPage, ThreadFilter, type Gap } from './history.js';
import { tell, type Told } from './lines.js';

export interface Conversing {
  told: Told | undefined;
  error: Error | null;
  /** Answers that are still being written. */
  drafts: TokenView[];
  /** How many events have come since it was opened. */
  heard: number;
  earlier: { load: () => void; isLoading: boolean } | undefined;
  /** Where steps may be missing from what is told, until they are asked for. */
  gaps: { all: Gap[]; fill: (gap: Gap) => void; isFilling: boolean };
}

/** One thread, from its latest page on. It must be remounted for another thread. */
export function useConversation(thread: string): Conversing {
  const { name: team } = useTeam();
  const [opening] = useState(Math.random);
  const [live, setLive] = useState<WireEvent[]>([]);
  const [drafts, setDrafts] = useState<TokenView[]>([]);
  const [filled, setFilled] = useState<(Gap & { events: WireEvent[] })[]>([]);

  // The feed is heard from before this is read, so nothing falls between the two.
  const history = useInfiniteQuery({
    queryKey: ['conversation', { team, thread, opening }],
    queryFn: ({ pageParam: after, signal }) => readPage(team, thread, after, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    meta: { fixed: true },
    staleTime: Infinity,
    gcTime: 0,
    retry: (_, error) => isOutage(error),
    retryDelay: POLL,
  });
  const gates = useAll('approval.list', { team }).data;
  const fill = useAct(async (gap: Gap) => {
    const events = await readGap(team, thread, gap);
    setFilled((before) => [...before, { ...gap, events }]);
  });

  useFeed((item) => {
    if (item.type === 'token') return setDrafts((before) => extended(before, item.data));
    setLive((before) => [...before, item]);
    const ended = 'call' in item.data && item.data.call;
    if (ended) setDrafts((before) => before.filter(({ call }) => call !== ended));
  });

  const pages = history.data?.pages;
  const { told, filter } = useMemo(() => {
    const filter = new ThreadFilter(thread);
    if (!pages) return { filter, told: undefined };
    const messages = pages.flatMap((page) => page.messages);
    for (const { chain } of messages) filter.learn(chain);
    // A page's events reach back into the next page, whose messages must not be shown before it is.
    const start = pages.at(-1)?.next ? (pages.at(-1)?.messages[0]?.id ?? 0) : 0;
    const events = [
      ...[...pages, ...filled].flatMap((read) => read.events),
      ...live.filter((event) => filter.takes(event)),
    ];
    const { lines, busy } = tell({
      team,
      messages,
      events,
      gates: gates?.filter((gate) => gate.thread === thread) ?? [],
    });
    const isWaiting = (seq: number): boolean => gates?.some(({ id }) => id === seq) ?? false;
    return { filter, told: { lines: lines.filter(({ seq }) => seq >= start || isWaiting(seq)), busy } };
  }, [team, thread, pages, filled, live, gates]);

  return {
    told,
    error: history.error,
    drafts: drafts.filter(({ chain }) => filter.knows(chain)),
    heard: live.length,
    earlier: history.hasNextPage
      ? { load: () => void history.fetchNextPage(), isLoading: history.isFetchingNextPage }
      : undefined,
    gaps: {
      all: (pages ?? [])
        .flatMap((page) => page.gaps)
        .filter((gap) => !filled.some(({ chain, after }) => chain === gap.chain && after <= gap.after)),
      fill: fill.mutate,
      isFilling: fill.isPending,
    },
  };
}

/** A new connection is sent the latest fragments again. */
function extended(drafts: TokenView[], token: TokenView): TokenView[] {
  const draft = drafts.find(({ call }) => call === token.call);
  if (!draft) return [...drafts, token];
  if (token.id <= draft.id) return drafts;
  return drafts.map((other) => (other === draft ? { ...token, text: draft.text + token.text } : other));
}
