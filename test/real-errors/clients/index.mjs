import { APIS } from './apis.mjs';
import { HTTP } from './http.mjs';
import { MESSAGING } from './messaging.mjs';
import { OTHERS } from './others.mjs';
import { POSTGRES } from './postgres.mjs';
import { STORES } from './stores.mjs';

export const CLIENTS = { ...POSTGRES, ...STORES, ...HTTP, ...APIS, ...MESSAGING, ...OTHERS };
