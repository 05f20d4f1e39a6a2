import { Alert, Center, Loader } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain, isOutage } from '../api/queries.js';
import { t } from '../language/language.js';

export function Waiting(): ReactNode {
  return (
    <Center flex={1} p="xl">
      <Loader size="sm" color="gray" role="status" aria-label={t('Loading')} />
    </Center>
  );
}

export function Failure({ error, m }: { error: Error | null; m?: string }): ReactNode {
  return (
    error && (
      <Alert color="red" icon={<CircleAlert />} m={m} p="sm" style={{ flex: 'none', whiteSpace: 'pre-line' }}>
        {explain(error)}
      </Alert>
    )
  );
}

export interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** What was read stays on screen while the server is away. */
export function hasFailed({ data, error }: LoadedProps<unknown>['query']): boolean {
  return error !== null && (data === undefined || !isOutage(error));
}

export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (hasFailed(query)) return <Failure error={query.error} m="md" />;
  return query.data === undefined ? <Waiting /> : children(query.data);
}
