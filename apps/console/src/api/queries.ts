import { notifications } from '@mantine/notifications';
import { keepPreviousData, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import type { Query, UseMutationResult, UseQueryResult } from '@tanstack/react-query';
import { MusterError, type InputOf, type OperationName, type OutputOf, type Paged } from '#lib/client';
import { t } from '../language/language.js';
import { api } from './session.js';

/** How often what belongs to the whole account is asked for. Only the team on screen is followed live. */
export const POLL = 2500;

export const cache = new QueryClient({
  defaultOptions: {
    // A server on this machine answers even when the browser says that it is offline.
    queries: { retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

interface ReadOptions {
  enabled?: boolean;
  poll?: boolean;
  /** The answer can never change, as with the past. */
  fixed?: boolean;
  /** Show the previous answer while the one for a new input is on its way. */
  smooth?: boolean;
}

export function useQueried<Data>(
  key: [name: string, input: object],
  read: (signal: AbortSignal) => Promise<Data>,
  { enabled, poll, fixed, smooth }: ReadOptions = {},
): UseQueryResult<Data> {
  return useQuery({
    queryKey: key,
    queryFn: ({ signal }) => read(signal),
    enabled,
    meta: { fixed },
    staleTime: fixed ? Infinity : 0,
    gcTime: fixed ? 10_000 : undefined,
    refetchInterval: ({ state }) => (poll || isOutage(state.error) ? POLL : false),
    placeholderData: smooth ? keepPreviousData : undefined,
  });
}

export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: ReadOptions,
): UseQueryResult<OutputOf<Name>> {
  return useQueried([name, input], (signal) => api().call(name, input, { signal }), options);
}

/** Every page of a list. */
export function useAll<Name extends Paged>(
  name: Name,
  input: InputOf<Name>,
  options?: ReadOptions,
): UseQueryResult<OutputOf<Name>['items'][number][]> {
  const read = async (signal: AbortSignal): Promise<OutputOf<Name>['items'][number][]> => {
    const items = [];
    for await (const item of api().all(name, input, { signal })) items.push(item);
    return items;
  };
  return useQueried([`all ${name}`, input], read, options);
}

/** Reads again what is on screen: of one team, or everything. */
export async function refresh(team?: string): Promise<void> {
  const predicate = ({ meta, queryKey }: Query): boolean =>
    !meta?.fixed && (team === undefined || (queryKey[1] as { team?: string }).team === team);
  // A first read that is under way may have been answered before the change, and would not be made again.
  await cache.cancelQueries({ predicate });
  await cache.invalidateQueries({ predicate });
}

export function isOutage(error: unknown): boolean {
  return error instanceof MusterError && error.code === 'unavailable';
}

export function explain(error: Error): string {
  return error instanceof MusterError && error.problem.type === 'about:blank' && isOutage(error)
    ? t('The server does not answer. Check that it is running, then try again.')
    : error.message;
}

interface ActOptions<Result> {
  onDone?: (result: Result) => void;
  /** The caller shows a failure itself, beside the form that it is about. */
  inline?: boolean;
  /** It counts as done before the screen has caught up, so that the next one can follow at once. */
  prompt?: boolean;
}

/** Something that a person does. The screen is brought up to date afterwards, and a failure is shown. */
export function useAct<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
  { onDone, inline, prompt }: ActOptions<Result> = {},
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: act,
    async onSuccess(result) {
      onDone?.(result);
      const refreshed = refresh();
      if (!prompt) await refreshed;
    },
    onError(error) {
      if (!inline) notifications.show({ color: 'red', message: explain(error), autoClose: 10_000 });
      if (!isOutage(error)) void refresh();
    },
  });
}

export function useChange<Name extends OperationName>(
  name: Name,
  options?: ActOptions<OutputOf<Name>>,
): UseMutationResult<OutputOf<Name>, Error, InputOf<Name>> {
  return useAct((input: InputOf<Name>) => api().call(name, input), options);
}
