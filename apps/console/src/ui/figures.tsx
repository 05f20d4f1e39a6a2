import { Stack, Stat, Table } from '@mantine/core';
import type { ReactNode } from 'react';

export function Figure({ label, value, children }: { label: string; value: string; children?: ReactNode }): ReactNode {
  return (
    <Stack className="card" p="md" gap={6}>
      <Stat size="sm" label={label} value={value} formatter={String} styles={{ label: { textTransform: 'none' } }} />
      {children}
    </Stack>
  );
}

export function FigureTable({ head, body }: { head: string[]; body: string[][] }): ReactNode {
  return (
    <Table.ScrollContainer className="card" type="native" minWidth={300} tabIndex={0}>
      <Table data={{ head, body }} />
    </Table.ScrollContainer>
  );
}
