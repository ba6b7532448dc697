// The build bundles this file with what it names, so that installing the package does not install them whole.
export { getRequestListener } from '@hono/node-server';
export { type Context, Hono, type MiddlewareHandler } from 'hono';
export { bodyLimit } from 'hono/body-limit';
export { secureHeaders } from 'hono/secure-headers';
