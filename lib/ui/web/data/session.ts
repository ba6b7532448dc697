import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Session } from '../../server/app.js';

/** The session, and the queue that the address names. */
export const SessionContext = createContext<Session & { readonly queue: string }>({
  queue: '',
  queues: [],
  readOnly: true,
  maxNoteLength: 0,
  meanings: {},
});

export const useSession = (): Session & { readonly queue: string } => useContext(SessionContext);
