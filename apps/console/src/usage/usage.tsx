import { BarChart } from '@mantine/charts';
import { Group, SegmentedControl } from '@mantine/core';
import { ChartColumn } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { UsageLine } from '#lib/client';
import { isOwnTeam, useContacts } from '../api/contacts.js';
import { useAll } from '../api/queries.js';
import { compact, dollars, utcDay, whole } from '../language/formats.js';
import { t } from '../language/language.js';
import { DEFAULT_TEAM } from '../paths.js';
import { TeamChooser } from '../team/chooser.js';
import { Figure, FigureTable } from '../ui/figures.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, PageBody, PageHead, Quiet, Section } from '../ui/page.js';
import { useNow } from '../ui/time.js';
import { Balance } from './balance.js';
import { Budgets } from './budgets.js';
import { tokensOf, totalOf } from './totals.js';
import '@mantine/charts/styles.layer.css';

const DAY = 86_400_000;

export default function Usage(): ReactNode {
  const [span, setSpan] = useState('30');
  const now = useNow(60_000);
  const days = Array.from({ length: Number(span) }, (_, ago) =>
    new Date(now - ago * DAY).toISOString().slice(0, 10),
  ).reverse();
  const daily = useAll('usage.list', { by: 'day', from: days[0] }, { poll: true, smooth: true });
  const [team, setTeam] = useState(useContacts().find(isOwnTeam)?.name ?? DEFAULT_TEAM);
  return (
    <>
      <PageHead title={t('Usage')}>
        <SegmentedControl
          size="xs"
          aria-label={t('Period')}
          value={span}
          onChange={setSpan}
          data={[7, 30, 90].map((count) => ({ value: `${count}`, label: t('{{count}} days', { count }) }))}
        />
      </PageHead>
      <PageBody>
        <Loaded query={daily}>
          {(lines) =>
            lines.length === 0 ? (
              <div className="card">
                <Empty
                  icon={<ChartColumn />}
                  title={t('No usage in this period')}
                  hint={t('Calls, tokens and cost appear here once an agent has answered.')}
                />
              </div>
            ) : (
              <>
                <Totals lines={lines} />
                <Daily days={days} lines={lines} />
                <Breakdown from={days[0]} />
              </>
            )
          }
        </Loaded>
        <Balance />
        <Budgets team={team} chooser={<TeamChooser team={team} choose={setTeam} />} />
      </PageBody>
    </>
  );
}

function Totals({ lines }: { lines: UsageLine[] }): ReactNode {
  const { cost, tokens, calls, unpriced } = totalOf(lines);
  return (
    <div className="figures">
      <Figure label={t('Cost')} value={dollars(cost)}>
        {unpriced > 0 && <Quiet>{t('Calls with no price: {{count}}', { count: unpriced })}</Quiet>}
      </Figure>
      <Figure label={t('Tokens used')} value={compact(tokens)} />
      <Figure label={t('Model calls')} value={whole(calls)} />
    </div>
  );
}

function Daily({ days, lines }: { days: string[]; lines: UsageLine[] }): ReactNode {
  const [measure, setMeasure] = useState(totalOf(lines).cost > 0 ? 'cost' : 'tokens');
  const label = measure === 'cost' ? t('Cost') : t('Tokens used');
  const data = days.map((day) => ({ day: utcDay(day), ...totalOf(lines.filter(({ key }) => key === day)) }));
  const measures = [
    { value: 'cost', label: t('Cost') },
    { value: 'tokens', label: t('Tokens used') },
  ];
  return (
    <Section
      title={t('By day (UTC)')}
      action={
        <SegmentedControl size="xs" aria-label={t('Measure')} data={measures} value={measure} onChange={setMeasure} />
      }
    >
      <Group className="card" p="md">
        <BarChart
          h={220}
          data={data}
          dataKey="day"
          series={[{ name: measure, label, color: 'var(--accent)' }]}
          valueFormatter={measure === 'cost' ? dollars : compact}
          gridColor="var(--line)"
          tickLine="none"
          maxBarWidth={36}
          barProps={{ radius: [3, 3, 0, 0] }}
          xAxisProps={{ minTickGap: 28 }}
        />
      </Group>
    </Section>
  );
}

function Breakdown({ from }: { from: string | undefined }): ReactNode {
  const [by, setBy] = useState<'team' | 'agent' | 'model'>('team');
  const lines = useAll('usage.list', { by, from, limit: 1000 }, { poll: true, smooth: true });
  const names = { team: t('Team'), agent: t('Member'), model: t('Model') };
  const kinds = (['team', 'agent', 'model'] as const).map((value) => ({ value, label: names[value] }));
  return (
    <Section
      title={t('Who spent it')}
      action={<SegmentedControl size="xs" aria-label={t('Who spent it')} data={kinds} value={by} onChange={setBy} />}
    >
      <Loaded query={lines}>
        {(all) => (
          <FigureTable
            head={[names[by], t('Model calls'), t('Tokens used'), t('Cost')]}
            body={all
              .toSorted((a, b) => b.cost - a.cost || tokensOf(b) - tokensOf(a))
              .map((line) => [line.key, whole(line.calls), whole(tokensOf(line)), dollars(line.cost)])}
          />
        )}
      </Loaded>
    </Section>
  );
}
