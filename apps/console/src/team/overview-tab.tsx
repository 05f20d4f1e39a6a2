import { Alert, Anchor, Badge, Button, Menu, Text } from '@mantine/core';
import { BellRing, Pause, Play, CircleStop } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { MemberView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useAll, useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import NewBot from '../bots/new-bot.js';
import { compact, dollars, whole } from '../language/formats.js';
import { t } from '../language/language.js';
import { botPath } from '../paths.js';
import { MoreMenu } from '../ui/buttons.js';
import { Face, Status } from '../ui/face.js';
import { Figure } from '../ui/figures.js';
import { AddButton, Listing, Row } from '../ui/listing.js';
import { PageBody, Section } from '../ui/page.js';
import { Budgets } from '../usage/budgets.js';
import { totalOf } from '../usage/totals.js';
import { Limits } from './limits.js';

export default function OverviewTab(): ReactNode {
  const { name: team, description, members, needs, budget, open_chains, open_approvals } = useTeam();
  const spent = totalOf(useAll('usage.list', { team }).data ?? []);
  const dismiss = useChange('team.dismiss');
  const [mayOwn, mayChange] = [useMay('owner'), useMay('member')];
  return (
    <PageBody>
      {description && <Text size="lg">{description}</Text>}
      {needs.length > 0 && (
        <Alert color="yellow" icon={<BellRing />} title={t('Needs you')}>
          {needs.map(({ text, thread }) => (
            <div key={thread ?? ''}>{text}</div>
          ))}
          {mayChange && (
            <Button variant="default" mt="xs" onClick={() => dismiss.mutate({ team })}>
              {t('Dismiss')}
            </Button>
          )}
        </Alert>
      )}
      <div className="figures">
        <Figure label={t('Spent in all')} value={dollars(spent.cost)} />
        <Figure label={t('Tokens today')} value={compact(budget.spent_today)} />
        <Figure label={t('Requests under way')} value={whole(open_chains)} />
        <Figure label={t('Open approvals')} value={whole(open_approvals)} />
      </div>
      <Section
        title={t('Members')}
        action={
          mayOwn && <AddButton label={t('New Agent')} form={(close) => <NewBot team={team} stays onClose={close} />} />
        }
      >
        <Listing query={{ data: members }} hint={t('This team has no members. Add one in the graph.')}>
          {(member) => <Member key={member.name} member={member} />}
        </Listing>
      </Section>
      <Budgets team={team} />
      <Limits />
    </PageBody>
  );
}

function Member({
  member: { name: agent, title, description, avatar, model, remote, status, queued },
}: {
  member: MemberView;
}): ReactNode {
  const { name: team, paused } = useTeam();
  const isPaused = status === 'paused';
  const [toggle, stop] = [useChange(isPaused ? 'agent.resume' : 'agent.pause'), useChange('agent.stop')];
  const link = (
    <Anchor component={Link} href={botPath(team, agent)} c="inherit" inherit>
      {agent}
    </Anchor>
  );
  return (
    <Row
      icon={<Face name={agent} avatar={avatar} size={32} />}
      title={link}
      about={[title, description].filter(Boolean).join(' · ')}
    >
      {queued > 0 && <Badge color="brand">{t('{{count}} queued', { count: queued })}</Badge>}
      {(remote ?? model) && <Badge>{remote ? t('remote') : model}</Badge>}
      <Status status={status} />
      {useMay('member') && (
        <MoreMenu of={agent}>
          <Menu.Item
            leftSection={isPaused ? <Play /> : <Pause />}
            disabled={paused}
            onClick={() => toggle.mutate({ team, agent })}
          >
            {isPaused ? t('Resume') : t('Pause')}
          </Menu.Item>
          <Menu.Item leftSection={<CircleStop />} onClick={() => stop.mutate({ team, agent })}>
            {t('Stop')}
          </Menu.Item>
        </MoreMenu>
      )}
    </Row>
  );
}
