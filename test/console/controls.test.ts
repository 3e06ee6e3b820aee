import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, until } from '../support/sites.ts';
import { expectAccessible, expectState, expectTexts, jobFile, lookAt, PATIENCE, press, useConsole } from './console.ts';

describe.each(KINDS)('the controls on %s', (kind) => {
  const cli = useCli(kind);
  const { open, serve } = useConsole(cli);
  const folder = () => (kind === 'local' ? [scratch()()] : []);

  it('run a job, pause and resume it, add seeds, set workers, stop it, retry its failures and export it', async () => {
    const site = await startSite({ '/': links('/flaky'), '/flaky': { status: 500 }, '/added': '<h1>Added later</h1>' });
    const job = { seeds: [site.url], politeness: { retries: 0 } };
    await cli.crawl('shop', jobFile(job));
    const { url, token } = await serve(folder());
    const { page, troubles } = await open(`${url}jobs/shop`, token);
    await expectState(page, 'Finished with warnings');
    site.routes['/flaky'] = 'mended';
    await press(page, 'Retry failures');
    await expectState(page, 'Finished');
    expect((await cli.status('shop')).counts).toMatchObject({ succeeded: 2, failed: 0 });

    // A host that asks to be left alone keeps the next run open.
    site.routes['/flaky'] = { status: 429, headers: { 'retry-after': '600' } };
    site.routes['/'] = links('/flaky', '/waits');
    await page.getByRole('button', { name: 'Run now' }).dblclick({ delay: 120 });
    await page.locator('#top').getByText('Run 2').waitFor();
    expect(await page.locator('main').textContent()).not.toMatch(/Not running|No process/);
    await until(() => site.hits.some(({ status }) => status === 429));
    await page.goto(url);
    await page.getByText(/asks the crawl to wait.* The next try is at .* UTC\./).waitFor();
    await lookAt(page, `held-${kind}`);
    await page.getByRole('link', { name: 'shop' }).click();
    await page.getByRole('button', { name: 'Pause' }).dblclick({ delay: 120 });
    await expectState(page, 'Paused');
    await page.getByText('Add seeds or set workers').click();
    await page.getByLabel('Workers').fill('3');
    await press(page, 'Set workers');
    await page.getByText('Workers, now 3').waitFor();
    const more = await startSite({ '/': '<h1>Added later</h1>' }, '127.0.0.2');
    await page.getByLabel('Seeds').fill(more.url);
    await press(page, 'Add seeds');
    await page.getByRole('status').getByText('Added 1 seed.').waitFor();
    await lookAt(page, `controls-${kind}`);
    expect(await cli.status('shop')).toMatchObject({ run: 2, state: 'PAUSED', workers: 3 });
    await press(page, 'Resume');
    await until(() => more.paths().length > 0);

    await page.goto(`${url}jobs/shop/frontier?q=wait`);
    await expectTexts(page.locator('#frontier [data-label=URL]'), [`${site.url.slice(7)}waits`]);
    await lookAt(page, `frontier-${kind}`);
    await press(page, 'Stop');
    await expectState(page, 'Stopped');
    await page.getByRole('link', { name: 'Downloads' }).click();
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download Pages')]);
    expect(download.suggestedFilename()).toBe('shop-run-2-pages.jsonl');
    expect(readFileSync(await download.path(), 'utf8')).toBe(
      (await cli.ok('export', 'shop', '--format', 'pages')).stdout,
    );

    await page.goto(`${url}jobs/shop?q=later`);
    await page.locator('#text li > a').click();
    await page.getByRole('link', { name: 'Open the stored page' }).click();
    await expectTexts(page.frameLocator('iframe').locator('h1'), ['Added later']);
    expect(troubles).toEqual([]);

    await page.goto(url);
    await page.getByLabel('URL').fill(more.url);
    await press(page, 'Start crawl');
    // A stack reaches no private address unless its job allows that.
    await expectState(page, kind === 'local' ? 'Finished' : 'Failed');
    expect(await cli.status('127.0.0.2')).toMatchObject({ run: 1, state: 'FINISHED' });
  });
});

describe('a console on a laptop', () => {
  const cli = useCli('local');
  const { open, serve, servedWith } = useConsole(cli);

  it('says in the list of jobs that a host is down or blocks the crawl, and when it is tried next', async () => {
    const home = links(...Array.from({ length: 200 }, (_, n) => `/${n}`));
    const siteOf = (answer, address) =>
      startSite({ '*': (hit) => (hit.path === '/' && hit.nth === 1 ? home : answer(hit)) }, address);
    const sites = {
      blocked: await siteOf(() => ({ status: 403 }), '127.0.0.3'),
      down: await siteOf(({ response }) => void response.destroy(), '127.0.0.4'),
      limited: await siteOf(() => ({ status: 429 }), '127.0.0.5'),
    };
    const jobs = Object.entries(sites).map(([name, { url }]) => [
      `${name}.yaml`,
      { seeds: [url], schedule: 'daily', politeness: { delay: '500ms' } },
    ]);
    const { page } = await servedWith(scratch(Object.fromEntries(jobs))());
    await expectTexts(page.locator('#jobs .badge.warn'), ['Blocked', 'Host is down', 'Blocked']);
    await expectTexts(
      page.locator('[data-label=State] .subline'),
      [/to block the crawl\./, /is down \(.*The next try is at .* UTC/, /to block the crawl \(.*429.*The next try/].map(
        (text) => expect.stringMatching(text),
      ),
    );
    await lookAt(page, 'held');
    await page.getByRole('link', { name: 'down' }).click();
    await expectState(page, 'Host is down');
    await lookAt(page, 'down');
  });

  it('counts every request that was refused, also after the failures were retried', async () => {
    const site = await startSite({ '/': links('/a', '/b'), '*': { status: 429, headers: { 'retry-after': '0' } } });
    await cli.crawl('refusing', jobFile({ seeds: [site.url], politeness: { retries: 1, patience: '1ms' } }));
    const { page } = await servedWith(scratch()(), 'jobs/refusing');
    const count = page.locator('#notes li', { hasText: 'Too Many Requests”' });
    await expectTexts(count, [expect.stringMatching(/^4 of 5 requests/)]);
    site.routes['*'] = 'mended';
    await press(page, 'Retry failures');
    await expectTexts(count, [expect.stringMatching(/^4 of 7 requests/)]);
    await expectTexts(page.locator('#code429 .ends > :last-child'), ['4']);
    expect(site.paths()).toHaveLength(7);
  });

  it('lists next runs and refused files, and starts a crawl that the next serve goes on with', async () => {
    const site = await startSite({ '/': links('/late'), '/late': { status: 429, headers: { 'retry-after': '600' } } });
    const files = scratch({
      'yearly.yaml': { seeds: [site.url], schedule: '0 4 1 1 *' },
      'typo.yaml': 'seeds: [https://shop.example/]\nschedul: daily\n',
    });
    const first = await serve([files()]);
    const { page } = await open(first.url, first.token);
    await page
      .locator('#jobs')
      .getByText(/-01-01 04:00 UTC/)
      .waitFor();
    await expectTexts(page.locator('#refusals li'), [expect.stringMatching(/typo\.yaml[^]*schedul/)]);
    await page.getByLabel('URL').fill('ftp://shop.example/');
    await press(page, 'Start crawl');
    await page.locator('#url-problem').getByText('cannot be crawled').waitFor();
    await page.getByText('Options', { exact: true }).click();
    await lookAt(page, 'jobs');
    await expectAccessible(page);

    await page.getByRole('link', { name: 'yearly' }).click();
    await expectState(page, 'Has not run');
    await lookAt(page, 'unstarted');
    await page.goto(first.url);
    await page.getByText('Options', { exact: true }).click();
    await page.getByLabel('URL').fill(site.url);
    await page.getByLabel('Job name').fill('yearly');
    writeFileSync(files('typo.yaml'), 'seeds: [https://shop.example/]\n');
    await expectTexts(page.locator('#refusals'), []);
    await press(page, 'Start crawl');
    await page.getByRole('status').getByText('a job named yearly already').waitFor();
    const name = 'a-job-with-a-name-so-long-'.repeat(3);
    await page.getByLabel('Job name').fill(name);
    await page.getByLabel('Delay').fill('0');
    await press(page, 'Start crawl');
    await page.locator('#codes').getByText('429 Too Many Requests').waitFor();

    await page.goto(first.url);
    await page.setViewportSize({ width: 390, height: 500 });
    const waiting = await page.locator('tr', { hasText: name }).locator('[data-label=Waiting]').boundingBox();
    expect(waiting.x + waiting.width).toBeLessThan(390);
    await lookAt(page, 'jobs-running');
    first.child.kill('SIGINT');
    await first.ended;
    expect((await cli.status(name)).state).toBe('PAUSED');
    const second = await serve([files()]);
    await until(async () => (await cli.status(name)).state === 'RUNNING');

    second.child.kill('SIGKILL');
    await second.ended;
    const third = await serve([files()]);
    await page.goto(`${third.url}jobs/${name}?token=${third.token}`);
    await until(async () => (await cli.status(name)).attended);
    await expectState(page, 'Asked to wait');
  });

  it('follows a crawl without losing focus, scroll or search, and says when the server or the job is gone', async () => {
    let busyStatus = 429;
    const paths = Array.from({ length: 8 }, (_, n) => `/${n}`);
    const site = await startSite({
      '/': links(...paths, '/busy'),
      '/busy': () => (busyStatus ? { status: busyStatus } : 'at last'),
      '*': { status: 404 },
    });
    const crawling = cli.startCrawl('live', jobFile({ seeds: [site.url], politeness: { retries: 30 } }));
    await until(() => site.paths().includes('/busy'));
    const { url, token, child } = await serve([scratch()()]);
    const { page } = await open(`${url}jobs/live`, token);
    await page.setViewportSize({ width: 390, height: 500 });
    await page.locator('#broken a').first().focus();
    await page.evaluate('document.activeElement.scrollIntoView({ block: "end" })');
    const where = () =>
      page.evaluate('[document.activeElement.href, document.activeElement.getBoundingClientRect().top]');
    const [[href, top], refusals] = [await where(), () => page.locator('#code429').textContent()];
    const counted = await refusals();
    await expect.poll(refusals, { timeout: PATIENCE }).not.toBe(counted);
    expect(await refusals()).toMatch(/429 Too Many Requests \d+ tried again/);
    // A new code adds a row between the top of the window and the link. Scrolling goes by whole pixels.
    busyStatus = 503;
    await page.locator('#code503').waitFor();
    expect(await where()).toEqual([href, expect.toSatisfy((now) => Math.abs(now - top) < 3)]);

    child.kill('SIGSTOP');
    await page.getByRole('alert').getByText('The server does not answer').waitFor();
    await expectState(page, 'Unknown');
    expect((await page.getByRole('alert').boundingBox()).y).toBe(0);
    await lookAt(page, 'silent');
    child.kill('SIGCONT');
    await expectState(page, expect.stringMatching(/^(?:Running|Blocked|Host is down)$/));

    await page.getByRole('searchbox').fill('busy');
    await page.keyboard.press('Enter');
    busyStatus = undefined;
    await crawling;
    await expectState(page, 'Finished');
    await expectTexts(page.locator('#pages .badge'), ['200']);
    await cli.ok('delete', 'live', '--yes');
    await page.getByText('The job live has been deleted.').waitFor();
    await lookAt(page, 'deleted');
    child.kill('SIGKILL');
    await page.getByText('The server does not answer').waitFor();
  });
});
