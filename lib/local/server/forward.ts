import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream/promises';

const MARK = 'x-unjam-forwarded';

/** Passes a request on to another endpoint, and its answer back. Rejects if no answer begins. */
export async function forward(
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
  endpoint: URL,
): Promise<void> {
  if (request.headers[MARK]) throw new Error('it leads back to unjam dev');
  const { method, url: path } = request;
  const headers = { ...request.headers, host: endpoint.host, [MARK]: 'true' };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const transport = endpoint.protocol === 'https:' ? https : http;
    const call = transport.request(endpoint, { method, path, headers }, resolve).on('error', reject).end(body);
    response.on('close', () => call.destroy());
  });
  // If either side hangs up, the other is hung up on, which tells it all there is to tell.
  await pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers)).catch(() => {});
}
