import { Anchor, Button, Checkbox, Textarea, TextInput } from '@mantine/core';
import { Target } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { MissionStarted } from '#lib/client';
import { useAll, useChange, useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { t } from '../language/language.js';
import { missionPath } from '../paths.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { TeamFace } from '../ui/face.js';
import { AddButton, Listing, Row } from '../ui/listing.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, PageBody, PageHead, Section } from '../ui/page.js';
import { Ago } from '../ui/time.js';
import { MissionStatus } from './words.js';

export default function Missions(): ReactNode {
  const missions = useAll('mission.list', { limit: 1000 }, { poll: true });
  return (
    <>
      <PageHead title={t('Missions')}>
        {useMay('owner') && <AddButton label={t('New mission')} form={(close) => <MissionForm onClose={close} />} />}
      </PageHead>
      <Loaded query={missions}>
        {(all) =>
          all.length === 0 ? (
            <Empty
              icon={<Target />}
              title={t('No missions yet')}
              hint={t(
                'A mission takes one goal from plan to checked result, with a team made for it. Press New mission to start one.',
              )}
            />
          ) : (
            <PageBody>
              <Listing query={missions} hint="">
                {({ team, goal, status, started_at }) => (
                  <Row
                    key={team}
                    icon={<TeamFace name={team} />}
                    title={
                      <Anchor component={Link} href={missionPath(team)} c="inherit" inherit lineClamp={2}>
                        {goal}
                      </Anchor>
                    }
                    about={
                      <>
                        {team} · <Ago time={started_at} />
                      </>
                    }
                  >
                    <MissionStatus status={status} />
                  </Row>
                )}
              </Listing>
              <Playbook />
            </PageBody>
          )
        }
      </Loaded>
    </>
  );
}

function MissionForm({ onClose }: Closable): ReactNode {
  const { values, set, bind } = useFields({ goal: '', repo: '', yes: false });
  const isOperator = useRead('token.self', {}, { fixed: true }).data?.operator;
  const [, navigate] = useLocation();
  const submit = (): Promise<MissionStarted> =>
    api().call('mission.start', { ...values, repo: values.repo.trim() || undefined });
  return (
    <FormDialog
      title={t('New mission')}
      action={t('Start')}
      onDone={({ team }) => navigate(missionPath(team))}
      {...{ submit, onClose }}
    >
      <Textarea label={t('Goal')} required rows={4} data-autofocus {...bind('goal')} />
      {isOperator && (
        <TextInput
          label={t('Git repository')}
          description={t('For code: its folder on the server. The result is a new branch.')}
          {...bind('repo')}
        />
      )}
      <Checkbox
        label={t('Allow the plan without asking me')}
        checked={values.yes}
        onChange={({ target }) => set({ yes: target.checked })}
      />
    </FormDialog>
  );
}

function Playbook(): ReactNode {
  const playbook = useRead('playbook.get', {}, { poll: true });
  const decide = useChange('playbook.decide');
  const mayDecide = useMay('member');
  const { lessons, proposals = [] } = playbook.data ?? {};
  return (
    <Section title={t('Playbook')} about={t('Lessons that the lead of every new mission is told.')}>
      {proposals.map(({ id, mission, lessons: proposed }) => (
        <div key={id} className="card rows">
          <Row
            title={t('Proposed by {{name}}', { name: mission })}
            about={proposed.map((lesson) => (
              <div key={lesson}>{lesson}</div>
            ))}
          >
            <Button disabled={!mayDecide} onClick={() => decide.mutate({ id, decision: 'accept' })}>
              {t('Accept')}
            </Button>
            <Button variant="default" disabled={!mayDecide} onClick={() => decide.mutate({ id, decision: 'reject' })}>
              {t('Reject')}
            </Button>
          </Row>
        </div>
      ))}
      <Listing query={{ ...playbook, data: lessons }} hint={t('None yet. A mission proposes lessons when it ends.')}>
        {(lesson) => <Row key={lesson} title={lesson} />}
      </Listing>
    </Section>
  );
}
