import { read } from './support.js';

const ROWS = [
  ['groupId', 'body', 'deduplicationId', 'attributes.source'],
  ['007', '"{""id"": 9007199254740993, ""note"": ""é;\t|""}"', '', 'shop'],
  ['b', '" two\nlines "', 'd', ''],
];
const EXPECTED = [
  {
    groupId: '007',
    body: '{"id": 9007199254740993, "note": "é;\t|"}',
    attributes: { source: { DataType: 'String', StringValue: 'shop' } },
  },
  { groupId: 'b', body: ' two\nlines ', deduplicationId: 'd' },
];
const csv = (rows, separator = ',', end = '\n') => rows.map((row) => row.join(separator) + end).join('');
const [HEADER, FIRST, SECOND] = ROWS;

test.each([
  ['commas', csv(ROWS)],
  ['semicolons and CRLF', csv(ROWS, ';', '\r\n')],
  ['tabs and CR', csv(ROWS, '\t', '\r')],
  ['a space after each comma', csv(ROWS, ', ')],
  ["Excel's sep= line", `sep=|\n${csv(ROWS, '|')}`],
  ['a byte order mark before a quote', `\ufeff${csv([HEADER.map((name) => `"${name}"`), FIRST, SECOND])}`],
  ['blank lines and empty rows', `\n,,,\n${csv([HEADER, [], FIRST, ['', ' ', ''], SECOND])}\n`],
  ['empty columns on both sides', csv(ROWS.map((row) => ['', ...row, '']))],
  ['a short last row with no newline', csv([HEADER, FIRST, SECOND.slice(0, 3)]).trimEnd()],
  ['columns in another order', csv(ROWS.map((row) => row.toReversed()))],
  ['other spellings', csv([['Group ID', 'MessageBody', 'message_deduplication_id', HEADER[3]], FIRST, SECOND])],
  ['two files joined', `\ufeff${csv([HEADER, FIRST])}\ufeff${csv([HEADER, SECOND])}`],
])('CSV with %s gives the same messages', async (_, content) => {
  expect(await read(content)).toEqual(EXPECTED);
});

test('a long file is read whole, wherever its chunks end', async () => {
  const rows = Array.from({ length: 100 }, () => [FIRST, SECOND]).flat();
  expect(await read(csv([HEADER, ...rows]), 7)).toEqual(rows.map((_, place) => EXPECTED[place % 2]));
});

test.each([
  ['a,hello,d,shop,world', 'Cell 5 is "world"'],
  ['a,{"x":1}', 'a quote that is out of place'],
  ['a,"{"x":1}"', 'a quote that is out of place'],
  ['a,"never closed\nb,x', 'is never closed'],
  ['a', 'body is empty'],
  [',x', 'groupId is missing'],
  ['1.23457E+18,x', 'a spreadsheet has rounded'],
  [Buffer.from('a,é', 'latin1'), 'Save the file as UTF-8'],
])('a mistake in a row is named with its line (%#)', async (bad, problem) => {
  const content = Buffer.concat([csv(ROWS, ',', '\r\n'), '\r\n', bad, '\n'].map((part) => Buffer.from(part)));
  await expect(read(content)).rejects.toMatchObject({ line: 6, message: expect.stringContaining(problem) });
});

test.each([
  ['a,hello\n', 'or a CSV header such as groupId,body'],
  ['Orders of May\ngroupId,body\n', 'Found "Orders of May"'],
  ['// orders\n{"groupId":"a","body":"x"}\n', 'Found "// orders"'],
  ['groupId,body,total\n', 'the column "total"'],
  ['group,groupId,body\n', 'two columns for "groupId"'],
  ['body\nx\n', 'has no groupId'],
  [Buffer.from('\ufeffgroupId,body\n', 'utf16le'), 'Save the file as UTF-8'],
  [Buffer.from('"groupId","body"\n', 'utf16le'), 'Save the file as UTF-8'],
])('a header that could be misread is refused (%#)', async (content, problem) => {
  await expect(read(content)).rejects.toMatchObject({ line: 1, message: expect.stringContaining(problem) });
});
