import { Alert, Code, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { MissionDebrief, MissionResult, MissionScorecard } from '#lib/client';
import { FileRow } from '../files/file-row.js';
import { dollars, duration, whole } from '../language/formats.js';
import { t } from '../language/language.js';
import { Figure, FigureTable } from '../ui/figures.js';
import { Listing, Row } from '../ui/listing.js';
import { Markdown } from '../ui/markdown.js';
import { Section, Verbatim } from '../ui/page.js';

export function Result({
  result: { summary, reason, missing, excused, branch, repository, diffstat, files },
}: {
  result: MissionResult;
}): ReactNode {
  const gaps = [
    ...missing.map((what) => t('Missing: {{what}}', { what })),
    ...excused.map((what) => t('Failed before the mission too: {{what}}', { what })),
  ];
  return (
    <Section title={t('Result')}>
      {(reason ?? gaps[0]) && (
        <Alert color="yellow" role="note" title={reason}>
          {gaps.map((gap) => (
            <div key={gap}>{gap}</div>
          ))}
        </Alert>
      )}
      {summary && (
        <Stack className="card" p="md" gap="xs">
          <Markdown text={summary} />
          {branch && (
            <Text size="sm">
              <Code>{branch}</Code> {repository}
            </Text>
          )}
          {diffstat && <Verbatim value={diffstat} />}
        </Stack>
      )}
      {files.length > 0 && (
        <Listing query={{ data: files }} hint="">
          {(path) => <FileRow key={path} path={path} />}
        </Listing>
      )}
    </Section>
  );
}

export function Scorecard({
  scorecard: score,
  debrief,
}: {
  scorecard: MissionScorecard;
  debrief: MissionDebrief | undefined;
}): ReactNode {
  return (
    <Section title={t('Scorecard')} about={t('Computed from the log, not reported by a model.')}>
      <div className="figures many">
        <Figure label={t('ACKs verified')} value={`${score.acks_verified} / ${score.acks_required}`} />
        <Figure label={t('Mean time to an ACK')} value={duration(score.ack_delay_ms)} />
        <Figure label={t('Drifts fixed')} value={`${score.drifts_fixed} / ${score.drifts_found}`} />
        <Figure label={t('Gate attempts')} value={whole(score.gate_attempts)} />
        <Figure label={t('Stalls')} value={whole(score.stalls)} />
        <Figure label={t('Tasks taken over')} value={whole(score.backups)} />
        <Figure label={t('Replans')} value={whole(score.replans)} />
        <Figure label={t('Contract changes')} value={whole(score.contract_changes)} />
      </div>
      <FigureTable
        head={[t('Member'), t('Model calls'), t('Tokens used'), t('Cost')]}
        body={score.members.map(({ name, model_calls, tokens, cost }) => [
          name,
          whole(model_calls),
          whole(tokens),
          dollars(cost),
        ])}
      />
      {debrief && (
        <div className="card rows">
          <Row title={t('Goal')} about={debrief.goal} />
          <Row title={t('What happened')} about={debrief.happened} />
          <Row title={t('Why')} about={debrief.why} />
          <Row title={t('What to keep or change')} about={debrief.keep_or_change} />
        </div>
      )}
    </Section>
  );
}
