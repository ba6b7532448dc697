import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { close, listen } from '../../../lib/local/server/loopback.js';

const members = (items) =>
  items
    .map((item) => Object.entries(item).map(([name, value]) => `<${name}>${value}</${name}>`))
    .map((fields) => `<member>${fields.join('')}</member>`)
    .join('');

/** What the command reads of CloudFormation and Lambda, served from `stacks`, `mappings` and `functions`. */
export function useFakeAws() {
  const aws = { stacks: {}, mappings: [], functions: {}, environment: {} };

  function cloudFormation({ Action, StackName, NextToken = '0' }) {
    const stack = aws.stacks[StackName];
    if (!stack) {
      const error = `<Code>ValidationError</Code><Message>Stack with id ${StackName} does not exist</Message>`;
      return [400, `<ErrorResponse><Error>${error}</Error></ErrorResponse>`];
    }
    if (stack.isDenied) {
      return [
        403,
        '<ErrorResponse><Error><Code>AccessDenied</Code><Message>Not allowed</Message></Error></ErrorResponse>',
      ];
    }
    const { outputs = {}, resources = [] } = stack;
    const [start, end] = [Number(NextToken), Number(NextToken) + 5];
    const pairs = Object.entries(outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }));
    const result =
      Action === 'DescribeStacks'
        ? `<Stacks>${members([{ Outputs: members(pairs) }])}</Stacks>`
        : `<StackResourceSummaries>${members(resources.slice(start, end))}</StackResourceSummaries>` +
          (end < resources.length ? `<NextToken>${end}</NextToken>` : '');
    return [200, `<${Action}Response><${Action}Result>${result}</${Action}Result></${Action}Response>`];
  }

  function lambda({ pathname, searchParams }) {
    const [, , kind, id, part] = pathname.split('/').map(decodeURIComponent);
    if (kind === 'functions') return aws.functions[id]?.[part];
    if (id) return aws.mappings.find(({ UUID }) => UUID === id);
    return {
      EventSourceMappings: aws.mappings.filter((it) => it.EventSourceArn === searchParams.get('EventSourceArn')),
    };
  }

  const server = createServer(async (request, response) => {
    if (request.method === 'POST') {
      const [status, xml] = cloudFormation(Object.fromEntries(new URLSearchParams(await text(request))));
      return response.writeHead(status).end(xml);
    }
    const found = lambda(new URL(request.url, 'http://127.0.0.1'));
    if (found) return response.end(JSON.stringify(found));
    response.writeHead(403, { 'x-amzn-errortype': 'AccessDeniedException' }).end('{"message":"Not allowed"}');
  });
  beforeAll(async () => {
    const endpoint = await listen(server);
    aws.environment = { AWS_ENDPOINT_URL_CLOUDFORMATION: endpoint, AWS_ENDPOINT_URL_LAMBDA: endpoint };
  });
  afterAll(() => close(server));
  return aws;
}
