/** With SCREENSHOTS set to a folder, `lookAt` checks each screen's accessibility and leaves its picture there, at both widths and in both schemes. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { expect, onTestFinished } from 'vitest';
import { runsInProcess } from '../../lib/backends/ports.ts';
import { startConsole } from '../../lib/console/server/server.ts';
import { createService } from '../../lib/controller/local/service.ts';
import { useBrowser } from '../support/browser.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { until } from '../support/sites.ts';

export const PATIENCE = 20_000;

export function product(name, price, { currency = 'EUR', ...more } = {}) {
  const availability = `https://schema.org/${price === undefined ? 'OutOfStock' : 'InStock'}`;
  const offers = { '@type': 'Offer', price, priceCurrency: currency, availability };
  const data = { '@context': 'https://schema.org', '@type': 'Product', name, sku: name, offers, ...more };
  return `<title>${name}</title><script type="application/ld+json">${JSON.stringify(data)}</script><h1>${name}</h1>`;
}

export const jobFile = (job) => scratch({ 'job.yaml': job })('job.yaml');

/** Waits until the elements have these texts. */
export const expectTexts = (locator, texts) =>
  expect.poll(() => locator.allTextContents(), { timeout: PATIENCE }).toEqual(texts);

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const expectState = (page, state) => expectTexts(page.locator('#top .badge'), [state]);

export async function lookAt(page, name) {
  for (const [width, colorScheme] of [
    [390, 'dark'],
    ...(process.env.SCREENSHOTS
      ? [
          [390, 'light'],
          [1160, 'dark'],
        ]
      : []),
    [1160, 'light'],
  ]) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(width);
    if (!process.env.SCREENSHOTS) continue;
    await expectAccessible(page, colorScheme);
    await page.screenshot({
      path: join(process.env.SCREENSHOTS, `${name}-${width}-${colorScheme}.png`),
      fullPage: true,
    });
  }
}

/** Checks WCAG 2.2 AA, contrast included, as far as a program can. */
export async function expectAccessible(page, colorScheme = 'light') {
  await page.emulateMedia({ colorScheme });
  await page.evaluate(`${axe.source}; 0`);
  const options = {
    iframes: false,
    resultTypes: ['violations'],
    runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa', 'wcag22aa'],
  };
  const found = await page.evaluate(`axe.run(${JSON.stringify(options)}).then(({ violations }) => violations)`);
  expect(found.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}

export function useConsole(cli) {
  const browser = useBrowser();

  /** `troubles` gathers whatever a page should not do: throw, break its policy, open a dialog or load something. */
  async function open(url, token) {
    const page = await (await browser()).newPage({ viewport: { width: 1160, height: 900 } });
    page.setDefaultTimeout(PATIENCE);
    onTestFinished(() => page.close());
    const [troubles, own] = [[], url.startsWith('file:') ? url : new URL(url).origin];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('console', (message) => troubles.push(message.text()));
    page.on('dialog', (dialog) => (dialog.type() === 'confirm' || troubles.push(dialog.message())) && dialog.accept());
    page.on('request', (request) => request.url().startsWith(own) || troubles.push(request.url()));
    const address = new URL(url);
    if (token) address.searchParams.set('token', token);
    await page.goto(address.href);
    return { page, troubles };
  }

  return {
    open,
    async saved(job) {
      const file = scratch()('report.html');
      await cli.ok('report', job, '--html', '--out', file);
      return open(pathToFileURL(file).href);
    },
    /** A console in this process, for tests that start no run through it. */
    async served(path = '') {
      const server = await startConsole(cli.end.backend, { port: 0, token: 'right' });
      const opened = await open(server.url + path, 'right');
      onTestFinished(server.close);
      return { ...opened, url: server.url };
    },
    /** The same with a service for this folder of job files, which drives the runs on a laptop. */
    async servedWith(folder, path = '') {
      const { backend } = cli.end;
      const service = runsInProcess(backend) ? createService(backend, folder, { onNews() {} }) : undefined;
      await service?.look();
      const server = await startConsole(backend, { port: 0, token: 'right', service });
      onTestFinished(() => server.close().then(service?.close));
      return { ...(await open(server.url + path, 'right')), url: server.url };
    },
    /** The real command. */
    async serve(args = [], env = {}) {
      const serving = gossamer(['serve', '--port', '0', ...args, ...cli.end.flags], {
        env: { ...cli.end.env, ...env },
      });
      let said = '';
      serving.child.stdout.on('data', (chunk) => (said += chunk));
      const printed = new URL(await until(() => /http:\S+/.exec(said)?.[0]));
      const [url, token] = [`${printed.origin}/`, printed.searchParams.get('token')];
      return { url, token, child: serving.child, ended: serving.then((result) => result) };
    },
  };
}
