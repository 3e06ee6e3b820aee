import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { startSite, text, until } from '../support/sites.ts';
import { expectState, expectTexts, lookAt, press, useConsole } from './console.ts';

const STYLE = `body { font: 16px sans-serif; margin: 20px } ul { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; padding: 0 }
li { list-style: none; position: relative; padding: 0 12px; background: #eef } h2 a::after { content: ''; position: absolute; inset: 0 }`;

const card = (id) =>
  `<li class="css-1x2y3z"><h2><a href="/job/${id}">Baker ${id}</a></h2><p class="town">Town ${id}</p><p class="kXyZab">£${id},000</p></li>`;

async function begin(page, url) {
  await page.getByLabel('URL').fill(url);
  await page.getByText('Options').click();
  await page.getByLabel('Delay').fill('0');
  await press(page, 'Pick from the page');
  return page.frameLocator('#picker iframe');
}

const expectHint = (page, words) => page.locator('#hint', { hasText: words }).waitFor();

describe.each(KINDS)('pointing on %s', (kind) => {
  const cli = useCli(kind);
  const { servedWith } = useConsole(cli);
  const finished = (job, run) =>
    until(() => cli.status(job).then((status) => status.run === run && status.state === 'FINISHED'));

  it('gets from a URL to the rows of a whole listing, in a frame where the page can do nothing', async () => {
    const other = await startSite({}, '127.0.0.2');
    const hostile = `<script>document.write('Its script ran'); parent.postMessage({ place: 5 }, '*')</script><img src="${other.url}a.png" onerror="document.write('Its script ran')"><iframe src="${other.url}"></iframe><link rel="prefetch" href="${other.url}b">`;
    const list = (page) =>
      `<!doctype html><link rel="stylesheet" href="/a.css"><h1>Jobs</h1>${hostile}<ul>${[1, 2, 3].map((at) => card(3 * page - 3 + at)).join('')}</ul><div class="css-9z8y7x">${page > 1 ? `<a href="/?p=${page - 1}">Back</a>` : ''} ${page < 4 ? `<a href="/?p=${page + 1}">More jobs</a>` : ''}</div>`;
    const site = await startSite({
      '/a.css': text(STYLE, 'text/css'),
      '*': ({ path }) =>
        path.startsWith('/job/')
          ? `<h1>Baker</h1><dl><dt>Hours</dt><dd>Early</dd><dt>Company</dt><dd>Bakery ${path.slice(5)}</dd></dl>`
          : list(Number(/\d/.exec(path) ?? 1)),
    });
    const { page, troubles } = await servedWith(scratch()());
    const frame = await begin(page, site.url);
    const column = (name) => page.locator(`#rows [data-label=${name}]`);
    await expectTexts(column('price'), ['1000', '2000', '3000']);

    // The title's link is laid over the whole card.
    await frame.locator('[data-gossamer-mark~=item]').first().waitFor();
    await frame.getByText('Town 2').click({ force: true });
    await expectTexts(column('town'), ['Town 1', 'Town 2', 'Town 3']);
    const inFrame = page.frames()[1];
    expect(
      await inFrame.evaluate(
        '[origin, document.body.innerText.includes("script ran"), getComputedStyle(document.querySelector("ul")).display]',
      ),
    ).toEqual(['null', false, 'grid']);
    await page.getByLabel('Name of price').fill('pay');
    await press(page, 'The next page');
    await expectHint(page, 'next page');
    await frame.getByText('More jobs').click();
    await page.getByText('Rows on each page: 3, 3, 3. The list goes on').waitFor();

    await press(page, 'An item’s link');
    await expectHint(page, 'own page');
    await frame.getByText('Baker 1').click();
    await frame.getByText('Bakery 1').click();
    const later = 'In the run';
    await expectTexts(column('company'), [
      'Bakery 1',
      'Bakery 2',
      'Bakery 3',
      'Bakery 4',
      later,
      later,
      'Bakery 7',
      later,
      later,
    ]);
    await press(page, 'A column');
    await frame.locator('[data-gossamer-mark~=next]').waitFor();
    await lookAt(page, `pointing-list-${kind}`);
    expect(other.hits).toEqual([]);
    expect(troubles.filter((trouble) => !trouble.includes('404'))).toEqual([]);
    expect(await page.frames()[1].evaluate(`fetch('${site.url}').then(() => 'sent', () => 'refused')`)).toBe('refused');

    await page.getByLabel('Job name').fill('bakers');
    if (kind === 'aws') await page.getByLabel('Let the stack reach private addresses').check();
    await press(page, 'Save and start');
    await page.waitForURL('**/jobs/bakers');
    await finished('bakers', 1);
    await expectState(page, 'Finished');
    const rows = (await cli.ok('export', 'bakers', '--format', 'records')).stdout.trim().split('\n').map(JSON.parse);
    expect(rows.sort((a, b) => a.pay - b.pay)).toMatchObject(
      Array.from({ length: 12 }, (_, at) => ({
        title: `Baker ${at + 1}`,
        town: `Town ${at + 1}`,
        pay: 1000 * (at + 1),
        company: `Bakery ${at + 1}`,
      })),
    );

    await page.getByRole('link', { name: 'Settings', exact: true }).click();
    await page.getByRole('link', { name: 'Pick from a page' }).click();
    await lookAt(page, `pointing-which-${kind}`);
    await press(page, 'Show the page');
    await press(page, 'Remove town');
    await expectTexts(page.locator('#rows th'), ['title', 'pay', 'link', 'company', 'On page']);
    await press(page, 'Save the picks');
    await expectState(page, 'Finished');
    await page.getByRole('link', { name: 'Settings', exact: true }).click();
    await page.getByRole('link', { name: 'As YAML' }).click();
    const { extract } = parse(await page.locator('#yaml-input').inputValue());
    expect(Object.keys([extract].flat()[0].fields)).toEqual(['title', 'pay', 'link']);
  });

  // A stack's schedules come only from a deployment.
  if (kind === 'local')
    it('gets by keyboard from a page that scripts draw to a daily alert on a part of it', async () => {
      let [state, visitors] = ['Sold out', 0];
      const site = await startSite({
        '/': () =>
          `<!doctype html><div id="root"></div><script>root.innerHTML = '<h1>The tour</h1><div class="tickets"><p>${state}</p><p class="count">${++visitors} are looking</p></div><p>News ${visitors}</p>'</script>`,
      });
      const told = [];
      const hook = await startSite({ '*': async ({ response }) => told.push((await json(response.req)).text) && 'ok' });
      const folder = scratch();
      const { page } = await servedWith(folder());
      const frame = await begin(page, site.url);
      await frame.getByText('The tour').waitFor();
      const keys = async (...all) => {
        for (const key of all) await page.keyboard.press(key);
      };
      await page.getByRole('button', { name: 'A part to ignore' }).focus();
      await keys('Tab', 'ArrowDown', 'ArrowLeft', 'Enter');
      await page
        .locator('#trial', { hasText: /This changed within moments.*\n.*Sold out 1 are looking → Sold out 2/ })
        .waitFor();
      await lookAt(page, 'pointing-watch');
      await keys('Shift+Tab', 'Enter');
      await expectHint(page, 'a counter');
      await keys('Tab', 'ArrowRight', 'ArrowDown', 'Enter');
      await page.getByText('A second look, moments later, found no change.').waitFor();

      await page.getByLabel('Job name').fill('tour');
      await page.getByLabel('Send alerts to').selectOption('slack');
      await page.getByLabel('Its address').fill(`${hook.url}hook`);
      await page.getByLabel('These words appear').fill('on sale');
      await press(page, 'Save and start');
      await expectState(page, 'Finished');
      expect(parse(readFileSync(folder('tour.yaml'), 'utf8'))).toMatchObject({ schedule: 'daily', render: 'always' });
      state = 'On sale now';
      await press(page, 'Run now');
      await until(() => told.length > 0);
      site.routes['/'] = '<h1>The tour</h1><p>The box office has moved, and this page now says other things.</p>';
      await finished('tour', 2);
      // A second press so soon would count as half of a double click.
      await page.reload();
      await press(page, 'Run now');
      await expectTexts(page.locator('#message'), ['Run 3 of tour is starting.']);
      await until(() => told.length > 1);
      expect(told).toEqual([
        expect.stringContaining('On sale now'),
        expect.stringMatching(/is gone from this page .*\nhttp:\/\/127/),
      ]);
    });
});
