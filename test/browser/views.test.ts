// How the views look and read: for everyone, on any screen, whatever text the messages hold.
import { accessibilityFaults, approve, click, open, planOf, see, serve, startQueue, until, visit } from './support.js';

const MARKUP = '<img/src=x/onerror=alert(1)><b>bold</b>';

test.each([
  ['light', { colorScheme: 'light' }],
  ['dark', { colorScheme: 'dark' }],
  ['phone', { viewport: { width: 375, height: 700 } }],
])('axe finds no fault in any view, and none scrolls sideways: %s', async (_, screen) => {
  const queue = await startQueue();
  const server = await serve(queue);
  const page = await visit(server.url, screen);
  const faults = [];
  async function check(text) {
    await see(page, text);
    const isTooWide = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
    const found = [...(await accessibilityFaults(page)), ...(isTooWide ? ['too wide'] : [])];
    faults.push(...found.map((fault) => `${text}: ${fault}`));
  }
  async function checkView(name, text) {
    await click(page.getByRole('navigation', { name: 'Views' }), name);
    await check(text);
  }

  await check('No dead letters');
  await checkView('Stuck groups', 'Every group is moving');
  await checkView('Dead letters', 'No dead letters');
  await checkView('History', 'Nobody has changed anything');

  await queue.hold(`account-${'7'.repeat(120)}`, `{"amount":"hold","note":"${'long'.repeat(200)}"}`, 'follower');
  await queue.addLetters(['a', '{"order":4711}', `TaxError: ${'no rate '.repeat(60)}`], ['b', 'b', 'CardError: no']);
  await click(page, 'Refresh');
  await checkView('Overview', 'TaxError');
  await checkView('Dead letters', '2 dead letters');
  await page.getByLabel('Search', { exact: true }).fill('4711');
  await page.keyboard.press('Enter');
  await check('1 match');
  await page.locator('tbody a').click();
  await check('Dead-lettered');
  await page.keyboard.press('Escape');

  await checkView('Stuck groups', 'waits for you');
  await page.locator('tbody a').click();
  await check('Stuck since');
  await click(page, 'Mend the body');
  await page.getByLabel('New body').fill('{"amount":50}');
  await check('What changes');
  await click(page, 'Plan the retry');
  await check('The same in a terminal');
  await planOf(page).locator('[type=submit]').click();
  await check('Back to the page');
  await click(page, 'See it in History');
  await page.getByText('Mended and retried').click();
  await check('unjam groups retry');

  await server.stop();
  await click(page, 'Refresh');
  await check('unjam has stopped answering');
  expect(faults).toEqual([]);
});

test('markup in a body, an error, a group id and a note shows as text', async () => {
  const queue = await startQueue();
  await queue.hold(MARKUP, `hold ${MARKUP}`);
  const page = await open(queue);
  async function expectAsText(scope) {
    await see(scope, '<b>bold</b>');
    expect(await page.locator('img[src^=x], b:text-is("bold")').count()).toBe(0);
  }

  await expectAsText(page);
  await click(page.getByRole('navigation', { name: 'Views' }), 'Stuck groups');
  expect(await page.locator('tbody a').innerText()).toBe(MARKUP);
  await page.locator('tbody a').click();
  expect(await page.locator('.body pre').innerText()).toBe(`hold ${MARKUP}`);
  await expectAsText(page.locator('.error-box'));
  await click(page.getByRole('dialog'), 'Skip');
  await expectAsText(planOf(page).locator('.command'));
  await approve(page, MARKUP);
  await click(page, 'History');
  expect(await page.locator('q').innerText()).toBe(MARKUP);
  await click(page, 'Dead letters');
  await expectAsText(page.locator('tbody'));
  await page.getByLabel('Search', { exact: true }).fill('<b>bold</b>');
  await page.keyboard.press('Enter');
  await expectAsText(page.locator('mark'));
});

test('a group is retried with the keyboard alone', async () => {
  const queue = await startQueue();
  await queue.hold('account-7', 'hold me');
  const page = await open(queue, '/groups');
  queue.repair();
  async function tabToAndPress(target) {
    await target.waitFor();
    await until(async () => {
      await page.keyboard.press('Tab');
      return target.evaluate((element) => element.matches(':focus'));
    });
    await page.keyboard.press('Enter');
  }

  await tabToAndPress(page.getByRole('link', { name: 'account-7' }));
  await tabToAndPress(page.getByRole('dialog').getByRole('button', { name: 'Retry' }));
  await tabToAndPress(planOf(page).getByRole('button', { name: 'Retry 1 group' }));
  await until(() => queue.ran.length === 1);
});

test('a read-only page shows bodies, and offers no change', async () => {
  const queue = await startQueue();
  await queue.hold('account-7', 'hold me');
  const page = await open(queue, '/groups?open-group=account-7', { readOnly: true });

  await see(page.locator('.body'), 'hold me');
  await see(page, 'Read-only');
  expect(await page.getByRole('button', { name: /retry|skip|mend/i }).count()).toBe(0);
});

test("a browser's link works once, and a tab without the token is told what to do", async () => {
  const server = await serve(await startQueue());
  const link = server.singleUseUrl();
  await see(await visit(link), 'All is well');

  const second = await visit(link);
  await see(second, 'Open the whole address that unjam printed');
  expect(await accessibilityFaults(second)).toEqual([]);
});
