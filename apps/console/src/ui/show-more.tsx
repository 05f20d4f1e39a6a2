import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { t } from '../language/language.js';

interface Props<Item> {
  items: Item[];
  step: number;
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
}

/** Draws the beginning of a list that may be long. */
export function ShowMore<Item>({ items, step, empty, children }: Props<Item>): ReactNode {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.length === 0 ? empty : items.slice(0, shown).map(children)}
      {items.length > shown && (
        <Button variant="subtle" color="gray" flex="none" onClick={() => setShown(shown + step)}>
          {t('Show more ({{left}})', { left: items.length - shown })}
        </Button>
      )}
    </>
  );
}
