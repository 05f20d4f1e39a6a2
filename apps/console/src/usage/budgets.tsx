import { Button, Progress, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { BudgetFile, BudgetLine } from '#lib/client';
import { useRead } from '../api/queries.js';
import { useMay } from '../api/role.js';
import { api } from '../api/session.js';
import { dollars, MILLION, whole } from '../language/formats.js';
import { t, type Phrase } from '../language/language.js';
import { FormDialog, useDialog, useFields, type Closable } from '../ui/dialog.js';
import { Listing, Row } from '../ui/listing.js';
import { Quiet, Section } from '../ui/page.js';

type Budget = keyof BudgetFile;

const BUDGETS: Record<Budget, Phrase> = {
  daily_tokens: 'Tokens a day',
  daily_usd: 'Dollars a day',
  monthly_tokens: 'Tokens a month',
  monthly_usd: 'Dollars a month',
  total_tokens: 'Tokens in all',
  total_usd: 'Dollars in all',
};
const KEYS = Object.keys(BUDGETS) as Budget[];

/** `chooser` picks the team, where the page is not that of one. */
export function Budgets({ team, chooser }: { team: string; chooser?: ReactNode }): ReactNode {
  const budgets = useRead('budget.get', { team });
  const lines = budgets.data?.items;
  const [dialog, open] = useDialog();
  const edit = useMay('owner') && lines && (
    <Button variant="default" onClick={() => open((close) => <BudgetForm team={team} lines={lines} onClose={close} />)}>
      {t('Edit')}
    </Button>
  );
  return (
    <Section
      title={t('Budgets')}
      about={t('Work waits when a budget is used up.')}
      action={
        <div style={{ display: 'flex', gap: 6 }}>
          {chooser}
          {edit}
        </div>
      }
    >
      <Listing query={{ ...budgets, data: lines }} hint={t('None')}>
        {({ key, agent, unit, limit, spent }) => {
          const [format, label] = [unit === 'cost' ? dollars : whole, t(BUDGETS[key as Budget])];
          const share = limit === 0 ? 100 : Math.min(100, (100 * spent) / limit);
          return (
            <Row key={`${agent}/${key}`} title={label} about={agent}>
              <Quiet>
                {format(spent)} / {format(limit)}
              </Quiet>
              <Progress w={140} value={share} color={share >= 90 ? 'red' : undefined} aria-label={label} />
            </Row>
          );
        }}
      </Listing>
      {dialog}
    </Section>
  );
}

function BudgetForm({ team, lines, onClose }: Closable & { team: string; lines: BudgetLine[] }): ReactNode {
  const written = (key: Budget): string => {
    const line = lines.find((one) => one.key === key && one.agent === undefined);
    return line ? String(line.limit / (line.unit === 'cost' ? MILLION : 1)) : '';
  };
  const { values, bind } = useFields(
    Object.fromEntries(KEYS.map((key) => [key, written(key)])) as Record<Budget, string>,
  );
  const budget = Object.fromEntries(KEYS.filter((key) => values[key] !== '').map((key) => [key, Number(values[key])]));
  return (
    <FormDialog
      title={t('Budgets')}
      action={t('Save')}
      submit={() => api().call('team.configure', { team, budget })}
      onClose={onClose}
    >
      <SimpleGrid cols={2}>
        {KEYS.map((key) => (
          <TextInput key={key} label={t(BUDGETS[key])} type="number" min={0} step="any" {...bind(key)} />
        ))}
      </SimpleGrid>
    </FormDialog>
  );
}
