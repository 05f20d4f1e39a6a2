import { Button } from '@mantine/core';
import { Inbox as Tray } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ContactView, InboxItem } from '#lib/client';
import { useContacts } from '../api/contacts.js';
import { useAll, useChange } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { t } from '../language/language.js';
import { botPath, missionPath, teamPath } from '../paths.js';
import { TeamFace } from '../ui/face.js';
import { Listing, Row } from '../ui/listing.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, PageBody, PageHead, Section } from '../ui/page.js';
import { ShowMore } from '../ui/show-more.js';
import { Ago } from '../ui/time.js';
import { ApprovalCard } from './approval-card.js';
import { placeOf } from './places.js';

export default function Inbox(): ReactNode {
  const items = useAll('inbox.list', { limit: 1000 });
  const approvals = useAll('approval.list', { limit: 1000 }, { poll: true });
  const data = items.data &&
    approvals.data && { marks: items.data.filter(({ approval }) => !approval), gates: approvals.data };
  return (
    <>
      <PageHead title={t('Inbox')} />
      <Loaded query={{ data, error: items.error ?? approvals.error }}>
        {({ marks, gates }) =>
          marks.length + gates.length === 0 ? (
            <Empty
              icon={<Tray />}
              title={t('Nothing waits for you')}
              hint={t('Approvals, questions and anything else that needs a person arrive here, from every team.')}
            />
          ) : (
            <PageBody>
              {gates.length > 0 && (
                <Section title={t('Approvals')}>
                  <ShowMore items={gates} step={20}>
                    {(gate) => <ApprovalCard key={`${gate.team}/${gate.id}`} approval={gate} withPlace />}
                  </ShowMore>
                </Section>
              )}
              {marks.length > 0 && (
                <Section title={t('Needs you')}>
                  <Listing query={{ data: marks }} hint="">
                    {(mark) => <Mark key={`${mark.team}/${mark.thread}`} mark={mark} />}
                  </Listing>
                </Section>
              )}
            </PageBody>
          )
        }
      </Loaded>
    </>
  );
}

function pathOf({ reason, team, thread, agent }: InboxItem, contacts: ContactView[]): string {
  if (reason === 'screen' && agent) return `${botPath(team, agent)}/screen`;
  if (reason === 'mission') return missionPath(team);
  return thread === undefined ? teamPath(team) : placeOf(contacts, team, thread);
}

function Mark({ mark }: { mark: InboxItem }): ReactNode {
  const { team, thread, text, time } = mark;
  const dismiss = useChange('team.dismiss');
  return (
    <Row
      icon={<TeamFace name={team} />}
      title={text}
      about={
        <>
          {team} · <Ago time={time} />
        </>
      }
    >
      <Button variant="default" component={Link} href={pathOf(mark, useContacts())}>
        {t('Open')}
      </Button>
      {useMay('member') && thread !== undefined && (
        <Button
          variant="subtle"
          color="gray"
          loading={dismiss.isPending}
          onClick={() => dismiss.mutate({ team, thread })}
        >
          {t('Dismiss')}
        </Button>
      )}
    </Row>
  );
}
