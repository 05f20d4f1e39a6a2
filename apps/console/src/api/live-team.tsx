import { useDocumentVisibility } from '@mantine/hooks';
import { createContext, use, useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { Followed, TeamView } from '#lib/client';
import { LoadedPage } from '../ui/page.js';
import { Feed } from './feed.js';
import { useRead } from './queries.js';

const Live = createContext<{ team: TeamView; feed: Feed } | undefined>(undefined);

/** Keeps all that is read about a team current, for as long as it is on screen. */
export function LiveTeam({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const team = useRead('team.get', { team: name });
  // A view from an earlier visit may be hours old, and the feed would tell all that came since as news.
  const isFresh = team.isFetchedAfterMount;
  return (
    <LoadedPage title={name} query={isFresh ? team : { data: undefined, error: null }}>
      {(view) => (
        <Following key={view.id} team={{ ...view, name }}>
          {children}
        </Following>
      )}
    </LoadedPage>
  );
}

function Following({ team, children }: { team: TeamView; children: ReactNode }): ReactNode {
  const [feed] = useState(() => new Feed(team.name, team.seq));
  // A browser has six connections to a host for all of its tabs, so a hidden tab gives its stream up.
  const isVisible = useDocumentVisibility() === 'visible';
  useEffect(() => {
    if (!isVisible) return;
    const leaving = new AbortController();
    void feed.follow(leaving.signal);
    return () => leaving.abort();
  }, [feed, isVisible]);
  return <Live value={{ team, feed }}>{children}</Live>;
}

function useLive(): { team: TeamView; feed: Feed } {
  const live = use(Live);
  if (!live) throw new Error('This component belongs inside a LiveTeam.');
  return live;
}

export const useTeam = (): TeamView => useLive().team;

export function useFeed(listener: (item: Followed) => void): void {
  const { feed } = useLive();
  const hear = useEffectEvent(listener);
  useEffect(() => feed.listen((item) => hear(item)), [feed]);
}
