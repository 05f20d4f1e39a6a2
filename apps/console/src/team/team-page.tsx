import { Badge, Button, Menu } from '@mantine/core';
import { Download, Pause, Play, CircleStop, Trash2, Upload } from 'lucide-react';
import { lazy, Suspense, type ComponentType, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useTeam } from '../api/live-team.js';
import { useChange, useAll } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t, type Phrase } from '../language/language.js';
import { DEFAULT_TEAM, missionPath, teamPath, type TeamTab } from '../paths.js';
import { MoreMenu } from '../ui/buttons.js';
import { useDialog } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { TeamFace } from '../ui/face.js';
import { ConfirmDelete } from '../ui/listing.js';
import { Waiting } from '../ui/loaded.js';
import { PageHead } from '../ui/page.js';

const Overview = lazy(() => import('./overview-tab.js'));
const Publish = lazy(() => import('../marketplace/publish.js'));

const TABS: { tab?: TeamTab; label: Phrase; Tab: ComponentType; needsRealTeam?: boolean }[] = [
  { tab: 'chat', label: 'Chat', Tab: lazy(() => import('../chat/chat-tab.js')), needsRealTeam: true },
  { label: 'Overview', Tab: Overview },
  { tab: 'graph', label: 'Graph', Tab: lazy(() => import('../graph/graph-tab.js')), needsRealTeam: true },
  { tab: 'tasks', label: 'Tasks', Tab: lazy(() => import('./tasks-tab.js')), needsRealTeam: true },
  { tab: 'files', label: 'Files', Tab: lazy(() => import('../files/files-tab.js')) },
  { tab: 'audit', label: 'Audit', Tab: lazy(() => import('../audit/audit-tab.js')) },
];

export default function TeamPage({ tab: chosen }: { tab?: string }): ReactNode {
  const { name: team, paused } = useTeam();
  const isReal = team !== DEFAULT_TEAM;
  const tabs = TABS.filter(({ needsRealTeam }) => isReal || !needsRealTeam);
  const Tab = tabs.find(({ tab }) => tab === (chosen || undefined))?.Tab ?? Overview;
  const isMission = useAll('mission.list', { limit: 1000 }).data?.some((mission) => mission.team === team);
  const [mayOwn, mayChange] = [useMay('owner'), useMay('member')];
  const [toggle, stop] = [useChange(paused ? 'team.resume' : 'team.pause'), useChange('team.stop')];
  const save = useChange('team.export', {
    onDone: (file) => download(`${team}.json`, [JSON.stringify(file, null, 2)]),
  });
  const [dialog, open] = useDialog();
  const [, navigate] = useLocation();
  const remove = (close: () => void): ReactNode => (
    <ConfirmDelete
      name={team}
      warning={t('Its work stops and its members are deleted. Its log is kept.')}
      submit={() => api().call('team.delete', { team })}
      onDone={() => navigate('/inbox')}
      onClose={close}
    />
  );
  return (
    <>
      <PageHead
        title={team}
        icon={<TeamFace name={team} size={22} />}
        beside={paused && <Badge color="yellow">{t('Paused')}</Badge>}
        tabs={tabs.map((one) => ({ href: teamPath(team, one.tab), label: t(one.label), current: one.Tab === Tab }))}
      >
        {isMission && (
          <Button variant="light" component={Link} href={missionPath(team)}>
            {t('Mission')}
          </Button>
        )}
        {mayChange && (paused || Tab === Overview) && (
          <Button
            variant={paused ? 'filled' : 'default'}
            leftSection={paused ? <Play /> : <Pause />}
            loading={toggle.isPending}
            onClick={() => toggle.mutate({ team })}
          >
            {paused ? t('Resume') : t('Pause')}
          </Button>
        )}
        {mayOwn && isReal && (
          <Button
            variant="default"
            leftSection={<Upload />}
            onClick={() => open((close) => <Publish team={team} onClose={close} />)}
          >
            {t('Publish')}
          </Button>
        )}
        <MoreMenu of={team}>
          <Menu.Item leftSection={<CircleStop />} disabled={!mayChange} onClick={() => stop.mutate({ team })}>
            {t('Stop all work')}
          </Menu.Item>
          <Menu.Item leftSection={<Download />} onClick={() => save.mutate({ team })}>
            {t('Download the team file')}
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 />} c="red" disabled={!mayOwn || !isReal} onClick={() => open(remove)}>
            {t('Delete')}
          </Menu.Item>
        </MoreMenu>
      </PageHead>
      <Suspense fallback={<Waiting />}>
        <Tab />
      </Suspense>
      <Suspense>{dialog}</Suspense>
    </>
  );
}
