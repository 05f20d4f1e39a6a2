import { Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRead } from '../api/queries.js';
import { api } from '../api/session.js';
import { dollars, MILLION, utcDay } from '../language/formats.js';
import { t } from '../language/language.js';
import { FormDialog, useFields, type Closable } from '../ui/dialog.js';
import { Figure } from '../ui/figures.js';
import { AddButton, Listing, Row } from '../ui/listing.js';
import { Loaded } from '../ui/loaded.js';
import { Quiet, Section } from '../ui/page.js';

export function Balance(): ReactNode {
  const credit = useRead('credit.get', {}, { poll: true });
  const ledger = useRead('credit.ledger', { limit: 10 }, { enabled: credit.data?.prepaid === true });
  const isOperator = useRead('token.self', {}, { fixed: true }).data?.operator;
  return (
    <Section
      title={t('Balance')}
      action={isOperator && <AddButton label={t('Top up')} form={(close) => <TopUp onClose={close} />} />}
    >
      <Loaded query={credit}>
        {({ prepaid, balance, added, spent }) => (
          <>
            {prepaid && (
              <div className="figures">
                <Figure label={t('Balance')} value={dollars(balance)} />
                <Figure label={t('Added')} value={dollars(added)} />
                <Figure label={t('Spent in all')} value={dollars(spent)} />
              </div>
            )}
            <Listing
              query={{ ...ledger, data: prepaid ? ledger.data?.items.map((line, at) => ({ ...line, at })) : [] }}
              hint={t('This account is not prepaid. Only its budgets limit what it spends.')}
            >
              {({ at, day, team, note, amount }) => (
                <Row key={at} title={team ?? t('Top up')} about={[utcDay(day), note].filter(Boolean).join(' · ')}>
                  <Text size="sm" c={amount > 0 ? 'green' : undefined}>
                    {dollars(amount)}
                  </Text>
                </Row>
              )}
            </Listing>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function TopUp({ onClose }: Closable): ReactNode {
  const { values, bind } = useFields({ amount: '', note: '' });
  const submit = (): Promise<unknown> =>
    api().call('credit.add', { amount: Math.round(Number(values.amount) * MILLION), note: values.note || undefined });
  return (
    <FormDialog title={t('Top up')} action={t('Add')} {...{ submit, onClose }}>
      <Quiet>{t('From the first top-up on, calls are paid from the balance, and work waits when it is empty.')}</Quiet>
      <TextInput label={t('Dollars')} type="number" step="any" required data-autofocus {...bind('amount')} />
      <TextInput label={t('Note')} {...bind('note')} />
    </FormDialog>
  );
}
