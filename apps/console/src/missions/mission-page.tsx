import { Accordion, Badge, Button, Group, Progress, Stack, Text } from '@mantine/core';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { MissionView } from '#lib/client';
import { useTeam } from '../api/live-team.js';
import { useRead } from '../api/queries.js';
import { BotFace } from '../bots/bot-face.js';
import { t } from '../language/language.js';
import { teamPath } from '../paths.js';
import { TeamFace } from '../ui/face.js';
import { Listing, Row } from '../ui/listing.js';
import { Markdown } from '../ui/markdown.js';
import { LoadedPage, PageBody, PageHead, Quiet, Section } from '../ui/page.js';
import { Result, Scorecard } from './outcome.js';
import { MissionActions, Questions } from './steering.js';
import { KINDS, MissionStatus, MODES, Stage, STEP_OF, STEPS } from './words.js';

const VERDICTS = { OK: 'green', DRIFT: 'yellow', BLOCKED: 'red' };

export default function MissionPage(): ReactNode {
  return (
    <LoadedPage title={t('Mission')} query={useRead('mission.get', { team: useTeam().name })}>
      {(mission) => <Mission mission={mission} />}
    </LoadedPage>
  );
}

function Mission({ mission }: { mission: MissionView }): ReactNode {
  const { team, status, result, scorecard, tasks, verdicts, flags, smm, members } = mission;
  return (
    <>
      <PageHead title={team} icon={<TeamFace name={team} size={22} />} beside={<MissionStatus status={status} />}>
        <Button variant="default" leftSection={<MessagesSquare />} component={Link} href={teamPath(team, 'graph')}>
          {t('Team')}
        </Button>
        <MissionActions mission={mission} />
      </PageHead>
      <PageBody>
        <Course mission={mission} />
        <Questions mission={mission} />
        {result && <Result result={result} />}
        {scorecard && <Scorecard scorecard={scorecard} debrief={mission.debrief} />}
        <Section title={t('Tasks')}>
          <Listing query={{ data: tasks }} hint={t('Tasks appear once the plan is allowed.')}>
            {({ id, name, subject, stage, owner, after, summary }) => (
              <Row
                key={id}
                icon={owner && <BotFace address={owner} size={28} />}
                title={subject}
                about={[name, owner, after.length > 0 && t('waits for {{tasks}}', { tasks: after.join(', ') }), summary]
                  .filter(Boolean)
                  .join(' · ')}
              >
                <Stage stage={stage} />
              </Row>
            )}
          </Listing>
        </Section>
        <Section title={t('Verdicts')}>
          <Listing
            query={{ data: [...verdicts.entries()].reverse() }}
            hint={t('Each finished task is checked, and the verdict appears here.')}
          >
            {([at, { round, task, verdict, by, evidence, broken, notes }]) => (
              <Row key={at} title={task} about={[by, evidence, ...broken, ...notes].join(' · ')}>
                <Quiet>{t('round {{round}}', { round })}</Quiet>
                <Badge color={VERDICTS[verdict]}>{verdict}</Badge>
              </Row>
            )}
          </Listing>
        </Section>
        {flags.length > 0 && (
          <Section title={t('Doubts and dissent')}>
            <Listing query={{ data: flags }} hint="">
              {({ id, kind, by, text, holder, answer }) => (
                <Row key={id} title={`${by}: ${text}`} about={`${holder}: ${answer ?? '…'}`}>
                  <Badge color={answer ? 'gray' : 'yellow'}>{kind}</Badge>
                </Row>
              )}
            </Listing>
          </Section>
        )}
        <Section title={t('Shared mental model')} about={t('The one source of truth, which every member works from.')}>
          {smm.length === 0 ? (
            <Quiet>{t('The lead has not written it yet.')}</Quiet>
          ) : (
            <Accordion multiple variant="unstyled" className="card rows">
              {smm.map(({ name, version, text }) => (
                <Accordion.Item key={name} value={name} p={0}>
                  <Accordion.Control fz="sm">
                    {name} <Badge component="span">v{version}</Badge>
                  </Accordion.Control>
                  <Accordion.Panel>
                    <Markdown text={text} />
                  </Accordion.Panel>
                </Accordion.Item>
              ))}
            </Accordion>
          )}
        </Section>
        <Section title={t('Members')}>
          <Listing query={{ data: members }} hint={t('None')}>
            {({ name, role, model, status: presence }) => (
              <Row key={name} icon={<BotFace address={name} size={28} />} title={name} about={`${role} · ${model}`}>
                {presence === 'failed' && <Badge color="red">{t('Failed')}</Badge>}
              </Row>
            )}
          </Listing>
        </Section>
      </PageBody>
    </>
  );
}

function Course({
  mission: { goal, phase, status, kind, mode, progress, notes },
}: {
  mission: MissionView;
}): ReactNode {
  const step = STEP_OF[phase];
  // A mission that was cut short did not go through all of its steps.
  const colour = phase !== 'ended' ? 'brand' : status === 'done' ? 'green' : 'gray';
  const facts = [
    kind && t(KINDS[kind]),
    mode && t(MODES[mode]),
    t('{{done}} of {{total}} tasks verified', { done: progress.done, total: progress.total }),
    t('{{turns}} of {{limit}} turns', { turns: progress.turns, limit: progress.turn_limit }),
  ];
  return (
    <Stack gap="sm">
      <Text size="lg" fw={500} lineClamp={6}>
        {goal}
      </Text>
      <Group gap={4} grow wrap="nowrap" role="list" aria-label={t('Phase')}>
        {STEPS.map((name, at) => (
          <div key={name} role="listitem" aria-current={at === step ? 'step' : undefined}>
            <Progress
              value={at <= step ? 100 : 0}
              color={colour}
              animated={at === step && status === 'running'}
              size="sm"
              aria-hidden
            />
            <Text size="xs" mt={4} fw={at === step ? 600 : 400} c={at === step ? undefined : 'dimmed'} truncate>
              {t(name)}
            </Text>
          </div>
        ))}
      </Group>
      <Quiet>{facts.filter(Boolean).join(' · ')}</Quiet>
      {notes.map((note) => (
        <Quiet key={note}>{note}</Quiet>
      ))}
    </Stack>
  );
}
