import type { ReactNode } from 'react';
import type { PresetAsks } from '#lib/client';
import { t, type Phrase } from '../language/language.js';
import { Listing, Row } from '../ui/listing.js';

/** All that a preset could do beyond talking. */
export function Asks({ asks }: { asks: PresetAsks }): ReactNode {
  const kinds: [Phrase, string[]][] = [
    ['Tools', asks.tools.map(({ name, agents }) => `${name} (${agents.join(', ')})`)],
    ['Commands that it runs', asks.commands],
    ['Hosts that it reaches', [...asks.hosts, ...asks.endpoints]],
    ['Credentials', asks.credentials.map(({ name, sent_to }) => `${name} → ${sent_to.join(', ')}`)],
    ['Models', asks.models],
    ['Routines, installed paused', asks.routines],
    ['Budgets', asks.budget ? [asks.budget] : []],
  ];
  return (
    <Listing
      query={{ data: kinds.filter(([, items]) => items.length > 0) }}
      hint={t('It only talks: no tools, hosts, commands or credentials.')}
    >
      {([kind, items]) => (
        <Row
          key={kind}
          title={t(kind)}
          about={items.map((item, at) => (
            <div key={at}>{item}</div>
          ))}
        />
      )}
    </Listing>
  );
}
