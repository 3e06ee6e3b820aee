import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { findJob } from '../../lib/controller/jobs/jobs.ts';
import { readSettings } from '../../lib/seeds/settings.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';
import { expectAccessible, expectState, expectTexts, jobFile, lookAt, press, product, useConsole } from './console.ts';

const told = (page, text) => page.getByRole('status').getByText(text).waitFor();
const storedJob = async ({ backend }, name) => (await readSettings(backend, (await findJob(backend, name)).id)).job;

/** Presses Tab until the focus is on it. */
async function tabTo(page, target) {
  const handle = await target.elementHandle();
  for (let presses = 0; !(await handle.evaluate((element) => element.matches(':focus-visible'))); presses++) {
    expect(presses).toBeLessThan(80);
    await page.keyboard.press('Tab');
  }
}

async function typeInto(page, label, text) {
  await tabTo(page, page.getByLabel(label));
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

async function enterOn(page, role, name) {
  await tabTo(page, page.getByRole(role, { name, exact: true }));
  await page.keyboard.press('Enter');
}

describe('settings on a laptop', () => {
  const cli = useCli('local');
  const { servedWith } = useConsole(cli);

  it('take a user from a URL to a daily alert, past a limit and to the job’s end, by keyboard', async () => {
    const site = await startSite({
      '/': links('/a', '/b'),
      '/a': product('Kettle', 6),
      '/b': product('Cup', 3),
    });
    const hook = await startSite({ '*': 'ok' });
    const files = scratch();
    const { page, url } = await servedWith(files());
    await lookAt(page, 'first-start');
    await typeInto(page, 'URL', site.url);
    await typeInto(page, 'Schedule', 'now and then');
    await page.keyboard.press('Enter');
    await page.locator('#schedule-problem').getByText('is not a schedule').waitFor();
    await typeInto(page, 'Schedule', 'daily');
    await expectTexts(page.locator('.problem:not(:empty), #message:not(:empty)'), []);
    await tabTo(page, page.getByText('Options', { exact: true }));
    await page.keyboard.press('Enter');
    await typeInto(page, 'Job name', 'shop');
    await typeInto(page, 'Most pages', '1');
    await typeInto(page, 'Delay', '0.02');
    await tabTo(page, page.getByLabel('Extract products'));
    await page.keyboard.press('Space');
    await lookAt(page, 'start');
    await enterOn(page, 'button', 'Start crawl');
    await expectState(page, 'Finished: page limit');
    expect(await storedJob(cli.end, 'shop')).toMatchObject({ schedule: 'daily', politeness: { delay: 20 } });
    await lookAt(page, 'limit');

    await enterOn(page, 'link', 'Raise it and go on');
    await typeInto(page, 'Most pages', 'many');
    await page.keyboard.press('Enter');
    await expectTexts(page.locator('.problem:not(:empty)'), ['Give a plain number, such as 500.']);
    expect(await page.evaluate('document.activeElement.name')).toBe('limits.pages');
    await lookAt(page, 'settings-problem');
    await typeInto(page, 'Most pages', '10');
    await enterOn(page, 'button', 'Save and go on');
    await expectState(page, 'Finished');
    expect([site.paths().sort(), (await cli.status('shop')).run]).toEqual([['/', '/a', '/b'], 1]);

    await enterOn(page, 'link', 'Settings');
    await typeInto(page, 'Send alerts to', '');
    await page.keyboard.type('Web');
    await typeInto(page, 'Its address', `${hook.url}s3cret-path`);
    await typeInto(page, 'A price falls by', '10%');
    await enterOn(page, 'button', 'Save and send a test alert');
    await told(page, 'A test alert was sent');
    expect(hook.paths()).toEqual(['/s3cret-path']);
    expect(await page.content()).not.toContain('s3cret');
    expect(readFileSync(files('shop.yaml'), 'utf8')).toContain('s3cret-path');
    await lookAt(page, 'settings');
    await expectAccessible(page);

    await page.getByRole('link', { name: 'As YAML' }).press('Enter');
    const yaml = page.getByLabel('The job as YAML');
    const text = await yaml.inputValue();
    expect(text).toMatch(/url: \(hidden 1\)/);
    await typeInto(page, 'The job as YAML', `${text}keepRun: 5\n`);
    await enterOn(page, 'button', 'Save');
    await expectTexts(page.locator('#yaml-problem'), [expect.stringMatching(/^Line \d+.*keepRuns/)]);
    await lookAt(page, 'yaml');
    await yaml.fill(`${text}keepRuns: 5\n`);
    await enterOn(page, 'button', 'Save');
    await told(page, /^Saved\.$/);

    site.routes['/a'] = product('Kettle', 4);
    await page.goto(url);
    await expectTexts(page.locator('[data-label="Next run"]'), [expect.stringMatching(/UTCdaily$/)]);
    await enterOn(page, 'button', 'Run now');
    await page.locator('#changes').getByText('6.00 EUR → 4.00 EUR').waitFor();
    await expectState(page, 'Finished');
    expect(hook.paths()).toEqual(['/s3cret-path', '/s3cret-path']);

    await page.getByText('Add seeds', { exact: true }).first().click();
    await page.getByLabel('Seeds, one URL a line').fill(`${site.url}чай\n${site.url}b`);
    await press(page, 'Add seeds');
    await told(page, 'Added 2 seeds.');
    await enterOn(page, 'link', 'Settings');
    await page.getByLabel(`${site.url}чай`).check();
    await lookAt(page, 'added-seeds');
    await press(page, 'Remove the chosen seeds');
    await told(page, 'Removed 1 seed.');
    await expectTexts(page.locator('#added-seeds li'), [`${site.url}b`]);
    await enterOn(page, 'button', 'Delete this job');
    await told(page, 'Deleted shop.');
    expect([await findJob(cli.end.backend, 'shop'), readdirSync(files())]).toEqual([undefined, ['shop.yaml.deleted']]);
  });
});

describe('settings on aws', () => {
  const cli = useCli('aws');
  const { servedWith } = useConsole(cli);

  it('are saved to the stack, and say what only a deployment can change', async () => {
    const site = await startSite({ '/': links('/a'), '/a': 'a page' });
    const hook = await startSite({ '*': 'ok' });
    const sinks = [{ type: 'webhook', url: `${hook.url}s3cret-path` }];
    await cli.crawl('stacked', jobFile({ seeds: [site.url], limits: { pages: 1 }, sinks }));
    const { page } = await servedWith(undefined, 'jobs/stacked/settings?as=yaml');
    const yaml = page.getByLabel('The job as YAML');
    await yaml.fill(`${await yaml.inputValue()}schedule: daily\n`);
    await press(page, 'Save');
    await page.locator('#yaml-problem').getByText('Only a deployment can change a schedule').waitFor();
    await yaml.fill((await yaml.inputValue()).replace('schedule: daily', 'keepRuns: 3'));
    await press(page, 'Save');
    await told(page, /^Saved\.$/);

    await page.getByRole('link', { name: 'As forms' }).click();
    expect(await page.getByLabel('Schedule', { exact: true }).isDisabled()).toBe(true);
    await page.getByLabel('Also send alerts to').selectOption('Email');
    await page.getByLabel('Mail server').waitFor();
    await lookAt(page, 'settings-stack');
    await page.getByLabel('Also send alerts to').selectOption('Nowhere');
    await press(page, 'Save and send a test alert');
    await told(page, 'A test alert was sent');
    await page.getByLabel('Most pages').fill('');
    await page.getByLabel('Delay').fill('0.1');
    await press(page, 'Save and go on');
    await expectState(page, 'Finished');
    expect(site.paths()).toEqual(['/', '/a']);
    expect(await storedJob(cli.end, 'stacked')).toMatchObject({ keepRuns: 3, politeness: { delay: 100 }, sinks });

    await page.getByRole('link', { name: 'Settings', exact: true }).click();
    await press(page, 'Delete this job');
    await told(page, 'Deleted stacked.');
    expect(await findJob(cli.end.backend, 'stacked')).toBeUndefined();
  });
});
