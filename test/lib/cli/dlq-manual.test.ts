import { samples } from '../../support/manual.js';
import { useCommandInProcess } from './in-process.js';

const { setUp } = useCommandInProcess();
const PAGE = 'command.md';

test("the manual's commands on dead letters run in turn, and print what it shows", async () => {
  const { unjam, write, read, queue, arrived, deadLetterOnRecord } = setUp();
  const poison = { groupId: 'group-1', body: '{"number":5,"fail":"always"}', error: 'Error: order 5 asked to fail' };
  const sampleId = '5fea7756-0ea4-451a-a703-a558b933e274';
  const asInManual = (text) =>
    text
      .replace(/source-[\w.-]+/g, sampleId)
      .replace(/20\d\d-.{14}/g, '2026-12-01T10:00:00')
      .replace(/\.\d+Z/, '.000Z')
      .replace(queue.name, 'orders.fifo');
  write('mended.json', '{"number":5}');
  let [id, printed] = ['', ''];

  const lines = samples(PAGE, 'sh').join('').split('\n');
  for (const line of lines.filter((it) => /^unjam (dlq|send dead.jsonl$)/.test(it))) {
    if (/dlq (summary|drain|delete|redrive --dry-run)/.test(line)) [id] = await deadLetterOnRecord([poison]);
    const [, ...words] = line.replace(sampleId, id).match(/"[^"]*"|\S+/g);
    const { code, stdout, stderr } = await unjam(words.map((word) => word.replaceAll('"', '')));
    expect({ line, code, stderr }).toEqual({ line, code: 0, stderr: '' });
    printed += asInManual(stdout);
  }

  const shown = samples(PAGE, 'text').filter((text) => text.includes(sampleId));
  expect(shown).toHaveLength(2);
  for (const text of [...shown, 'Deleted 1 dead letter']) expect(printed).toContain(text);
  expect(samples(PAGE, 'jsonl')).toContain(asInManual(read('dead.jsonl')));
  expect(arrived.map(({ body }) => body)).toEqual(['{"number":5}', poison.body, poison.body]);
});
