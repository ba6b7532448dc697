import {
  keepPreviousData,
  QueryClient,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/preact-query';
import { POLL_SECONDS } from '../../server/pace.js';
import { type Call, type CallError, call, type Input, type Output } from './server.js';
import { useSession } from './session.js';

// The server is on this machine, so the browser's idea of being offline does not matter. Polls rest while the page is
// hidden, which is the library's default.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', refetchInterval: POLL_SECONDS * 1000 },
    mutations: { networkMode: 'always' },
  },
});

export type Answer<Value> = UseQueryResult<Value, CallError>;
type Options<Name extends Call> = Omit<UseQueryOptions<Output<Name>, CallError>, 'queryKey'>;

/** For a list: the rows stay until those of the new filter or page have come. */
export const WHILE_FILTERING = { placeholderData: keepPreviousData };
/** For a call whose cost grows with the queue. It is made again only after a change, or by Refresh. */
export const NOT_POLLED = { refetchInterval: false, refetchOnWindowFocus: false } as const;

/** Asks now, and again at each poll. */
export function useAnswer<Name extends Call>(
  name: Name,
  input: Input<Name>,
  options: Options<Name> = {},
): Answer<Output<Name>> {
  const { queue } = useSession();
  return useQuery({ queryKey: [queue, name, input], queryFn: () => call(queue, name, input), ...options });
}

/** Asks when told to. */
export function useAction<Name extends Call>(
  name: Name,
  onSuccess?: (output: Output<Name>) => unknown,
): UseMutationResult<Output<Name>, CallError, Input<Name>> {
  const { queue } = useSession();
  return useMutation({ mutationFn: (input) => call(queue, name, input), onSuccess });
}

export const askAgain = (): Promise<void> => queryClient.invalidateQueries();
