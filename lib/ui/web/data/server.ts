import type { Calls } from '../../server/api.js';
import type { Failure, Session } from '../../server/app.js';

export type Call = keyof Calls;
export type Input<Name extends Call> = Parameters<Calls[Name]> extends [infer Given] ? Given : Record<string, never>;
export type Output<Name extends Call> = Awaited<ReturnType<Calls[Name]>>;

export interface Trouble extends Omit<Failure, 'code'> {
  readonly code: Failure['code'] | 'server-lost';
}

export class CallError extends Error implements Trouble {
  readonly code: Trouble['code'];
  readonly cure: string | undefined;

  constructor({ code, message, cure }: Trouble) {
    super(message);
    this.code = code;
    this.cure = cure;
  }
}

const SERVER_LOST: Trouble = {
  code: 'server-lost',
  message: 'The command that serves this page does not answer.',
  cure: 'If it has ended, start it again and open the address that it prints.',
};

async function post<Reply>(path: string, input: object): Promise<Reply> {
  const headers = { authorization: `Bearer ${localStorage.getItem('token')}`, 'content-type': 'application/json' };
  const [response, reply] = await fetch(path, { method: 'POST', headers, body: JSON.stringify(input) })
    .then(async (answer) => [answer, await answer.json()] as const)
    .catch(() => Promise.reject(new CallError(SERVER_LOST)));
  if (!response.ok) throw new CallError(reply);
  return reply;
}

/** Takes the token out of the address, so that a copied link does not hold it, and keeps it for reloads and other tabs. */
export async function signIn(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const code = fragment.get('code');
  history.replaceState(null, '', location.pathname + location.search);
  // If the code is used up, the next call is refused, and the page says what to do.
  const traded = code ? await post<{ token: string }>('/sign-in', { code }).catch(() => undefined) : undefined;
  const token = traded?.token ?? fragment.get('token');
  if (token) localStorage.setItem('token', token);
}

export const readSession = (): Promise<Session> => post('/api/session', {});

export function call<Name extends Call>(queue: string, name: Name, input: Input<Name>): Promise<Output<Name>> {
  return post(`/api/${encodeURIComponent(queue)}/${name}`, input as object);
}
