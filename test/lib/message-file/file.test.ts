import fc from 'fast-check';
import { messageLine } from '../../../lib/message-file/format.js';
import { problemWith } from '../../../lib/sqs/validate.js';
import { read } from './support.js';

const FIRST = '{"groupId": "a", "body": {"id": 9007199254740993, "price": 1.10, "note": "é  \\"}\\\\"}}';
const SECOND = '{"groupId": 7, "body": "text", "deduplicationId": "d", "attributes": {"n": 1.10, "s": "x"}}';
const EXPECTED = [
  { groupId: 'a', body: '{"id":9007199254740993,"price":1.10,"note":"é  \\"}\\\\"}' },
  {
    groupId: '7',
    body: 'text',
    deduplicationId: 'd',
    attributes: { n: { DataType: 'Number', StringValue: '1.10' }, s: { DataType: 'String', StringValue: 'x' } },
  },
];

test.each([
  ['JSON Lines', `${FIRST}\n${SECOND}\n`],
  ['no final newline', `${FIRST}\n${SECOND}`],
  ['a byte order mark, CRLF and blank lines', `\ufeff\r\n${FIRST}\r\n \r\n${SECOND}\r\n\r\n`],
  ['an array', `[${FIRST},${SECOND}]`],
  ['an indented array', `[\r\n${FIRST},\r\n${SECOND}\r\n]`.replaceAll(', "', ',\r\n\t"')],
  ['two files joined', `\ufeff[${FIRST}]\n\ufeff${SECOND}`],
])('%s gives the same messages, with numbers as typed, wherever the chunks end', async (_, content) => {
  for (const chunkBytes of [1, 7, 65_536]) expect(await read(content, chunkBytes)).toEqual(EXPECTED);
});

test("the AWS CLI's spelling is read too", async () => {
  const entry = {
    Id: '1',
    MessageGroupId: 'a',
    MessageBody: '{"x": 1}',
    MessageDeduplicationId: 'd',
    DelaySeconds: 0,
    MessageAttributes: { logo: { DataType: 'Binary.gif', BinaryValue: 'AP8=' } },
  };
  const attributes = { logo: { DataType: 'Binary.gif', BinaryValue: Buffer.of(0, 255) } };
  for (const file of [[entry], { QueueUrl: 'any', Entries: [entry] }]) {
    expect(await read(JSON.stringify(file))).toEqual([
      { groupId: 'a', body: '{"x": 1}', deduplicationId: 'd', attributes },
    ]);
  }
});

const withAttribute = (value) => `{"groupId":"a","body":"x","attributes":{"a":${value}}}`;

test.each([
  ['{"groupId":"a" "body":"x"}', 'comma expected'],
  ['{"groupId":"a","body":"x}', 'A quote is not closed'],
  ['{"groupId":"a","body":{"x":1}', 'never ends'],
  ['{"groupId":"a","body":{"x":1}},"y":2}', 'in place of a message'],
  ['{"groupId":"a","body":{"x":01}}', 'not JSON'],
  ['// {"groupId":"a","body":"x"}', 'in place of a message'],
  ['[{"groupId":"a","body":"x"},', 'no closing "]"'],
  ['{"groupId":"a","body":"x","body":"y"}', '"body" is given twice'],
  ['{"groupId":"a","body":"x","MessageBody":"y"}', '"body" is given twice'],
  ['{"groupId":"a","body":"x","atributes":{}}', 'no field "atributes"'],
  ['{"Entries":{}}', 'It must be a list of messages'],
  ['{"Entries":[7]}', 'A message is 7'],
  ['{"Entries":[],"body":"x"}', 'no field "Entries"'],
  ['{"groupId":"a","body":"x","sent":2}', 'sent is "2"'],
  ['{"body":"x"}', 'groupId is missing'],
  ['{"groupId":"a b","body":"x"}', 'without spaces'],
  ['{"groupId":["a"],"body":"x"}', 'groupId is an array'],
  ['{"groupId":"a","body":null}', 'body is missing'],
  ['{"groupId":"a","body":"x","DelaySeconds":5}', 'no DelaySeconds'],
  ['{"groupId":"a","body":"x","attributes":["a"]}', 'must be an object'],
  [withAttribute('1,"a":2'), '"a" is given twice'],
  [withAttribute('true'), 'Attribute "a" is true'],
  [withAttribute('{"DataType":"String","Value":"x"}'), 'no field "Value"'],
  [withAttribute('{"DataType":"Binary","BinaryValue":"not base64"}'), 'not padded base64'],
  [Buffer.from('{"groupId":"a","body":"é"}', 'latin1'), 'Save the file as UTF-8'],
  [Buffer.from('\ufeff{"groupId":"a","body":"x"}', 'utf16le'), 'Save the file as UTF-8'],
  [`{"groupId":"a","body":${'['.repeat(5000)}`, '1,000 levels deep'],
  [`{"groupId":"a","body":"${'x'.repeat(9_000_000)}"}`, 'more than 8 MiB'],
  [JSON.stringify({ groupId: 'a', body: ['\n'.repeat(4_000_000)] }), 'has 8,000,004 bytes'],
])('a mistake is named with its line (%#)', async (bad, problem) => {
  const content = Buffer.concat([`${FIRST}\n\n`, bad, `\n${SECOND}\n`].map((part) => Buffer.from(part)));
  await expect(read(content)).rejects.toMatchObject({ line: 3, message: expect.stringContaining(problem) });
});

test('losing any one bracket, quote or colon is refused', async () => {
  const file = '[{"groupId":"a","body":{"n":[1]}},\n{"groupId":"b","body":"x","attributes":{"k":"v"}}]';
  for (const { index } of file.matchAll(/[[\]{}":]/g)) {
    await expect(read(file.slice(0, index) + file.slice(index + 1))).rejects.toHaveProperty('line');
  }
});

test('a line that we write reads back as the very same message', async () => {
  const text = fc.string({ unit: 'binary', minLength: 1 });
  const attribute = fc.oneof(
    fc.record({ DataType: fc.constantFrom('String', 'String.url'), StringValue: text }),
    fc.record({ DataType: fc.constantFrom('Number', 'Number.eur'), StringValue: fc.constantFrom('1.10', '+1e3') }),
    fc.record({
      DataType: fc.constantFrom('Binary', 'Binary.gif'),
      BinaryValue: fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
    }),
  );
  const awkward = [
    '{"a": 1}',
    '[1.10]',
    '{"2":0,"1":0}',
    '{"a":1,"a":2}',
    '["\u2028"]',
    '["\\u2028"]',
    '\ufeff{}',
    '{',
  ];
  const deep = [998, 999, 1000, 20_000].map((depth) => '['.repeat(depth) + ']'.repeat(depth));
  const message = fc.record({
    groupId: fc.constantFrom('a', '007', '"\\'),
    body: fc.oneof(text, fc.json(), fc.constantFrom(...awkward, ...deep)),
    traceHeader: fc.constantFrom(undefined, 'Root=1-5759e988-bd862e3fe1be46a994272793'),
    attributes: fc.dictionary(fc.constantFrom('a', 'b.c', '1', 'constructor'), attribute, { minKeys: 1 }),
  });
  await fc.assert(
    fc.asyncProperty(message, async (original) => {
      fc.pre(!problemWith(original));
      expect(await read(messageLine(original))).toEqual([original]);
    }),
    { seed: 5, numRuns: 400 },
  );
});
