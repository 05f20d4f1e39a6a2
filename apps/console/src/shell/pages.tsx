import { Button } from '@mantine/core';
import { Compass, TriangleAlert } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import { Link } from 'wouter';
import { LiveTeam } from '../api/live-team.js';
import { t } from '../language/language.js';
import { Boundary } from '../ui/boundary.js';
import { Waiting } from '../ui/loaded.js';
import { Empty, PageHead } from '../ui/page.js';
import { Home } from '../welcome/home.js';

const Welcome = lazy(() => import('../welcome/welcome.js'));
const Inbox = lazy(() => import('../inbox/inbox.js'));
const Team = lazy(() => import('../team/team-page.js'));
const Bot = lazy(() => import('../bots/bot-page.js'));
const Room = lazy(() => import('../rooms/room-page.js'));
const Missions = lazy(() => import('../missions/missions.js'));
const Mission = lazy(() => import('../missions/mission-page.js'));
const Marketplace = lazy(() => import('../marketplace/marketplace.js'));
const Preset = lazy(() => import('../marketplace/preset-page.js'));
const Usage = lazy(() => import('../usage/usage.js'));
const Settings = lazy(() => import('../settings/settings.js'));

/** A new first segment must be added to the server's list too, in apps/server/src/console/routes.ts. */
function pageAt([place, ...rest]: string[]): ReactNode {
  const [first, second, third, fourth] = rest;
  const live = (team: string, page: ReactNode): ReactNode => (
    <LiveTeam key={team} name={team}>
      {page}
    </LiveTeam>
  );
  if (!place) return <Home />;
  if (place === 'agents' && second) {
    if (first === 'team') return live(second, <Team tab={third} />);
    if (first === 'bot' && third) return live(second, <Bot key={third} name={third} tab={fourth} />);
    if (first === 'room' && third) return live(second, <Room key={third} name={third} />);
  }
  if (place === 'missions') return first ? live(first, <Mission />) : <Missions />;
  if (place === 'marketplace') return first && second ? <Preset publisher={first} preset={second} /> : <Marketplace />;
  if (place === 'welcome') return <Welcome />;
  if (place === 'inbox') return <Inbox />;
  if (place === 'usage') return <Usage />;
  if (place === 'settings') return <Settings tab={first} />;
  return <NotFound />;
}

export function Pages({ path }: { path: string }): ReactNode {
  // Split first: the router's own decoding cannot tell a name with "%23" in it from one with "#".
  const segments = path.split('/').slice(1).map(decodeURIComponent);
  return (
    <Boundary key={segments.slice(0, 3).join('/')} fallback={<Broken />}>
      <Suspense fallback={<Waiting />}>{pageAt(segments)}</Suspense>
    </Boundary>
  );
}

function NotFound(): ReactNode {
  return (
    <>
      <PageHead title={t('Not found')} />
      <Empty icon={<Compass />} title={t('There is no such page')} hint={t('Choose a team or a bot in the sidebar.')}>
        <Button component={Link} href="/" variant="default">
          {t('Go to the start')}
        </Button>
      </Empty>
    </>
  );
}

function Broken(): ReactNode {
  return (
    <Empty
      icon={<TriangleAlert />}
      title={t('This page could not be shown')}
      hint={t('The server may have been away, or updated. What you were typing in a chat is kept.')}
    >
      <Button onClick={() => location.reload()}>{t('Reload')}</Button>
    </Empty>
  );
}
