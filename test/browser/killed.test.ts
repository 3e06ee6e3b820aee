import { execFileSync } from 'node:child_process';
import { describe, expect } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { BRISK, scratch, useCli } from '../support/cli.ts';
import { startSite } from '../support/sites.ts';
import { app, json } from './rendering.ts';

/** The processes that this file's tests have started, directly or not. */
function descendants() {
  const all = execFileSync('ps', ['axww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => /(\d+) +(\d+) (.*)/.exec(line) ?? [])
    .map(([, pid, parent, args]) => ({ pid: Number(pid), parent: Number(parent), args }));
  const under = (pid) => all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...under(child.pid)]);
  return under(process.pid);
}

const VICTIMS = {
  tab: ({ args }) => args.includes('--type=renderer'),
  browser: ({ args }) => args.includes('--remote-debugging-pipe') && !args.includes('--type='),
};

describe.each(KINDS)('a watched app, %s', (kind) => {
  const { crawl, rows } = useCli(kind, { pace: BRISK, context: { browser: 'true' } });
  const extract = [{ type: 'selectors', fields: { name: 'h1', price: '.price' } }];
  const jobFile = (seeds) => scratch({ 'job.json': { seeds, render: 'always', extract } })('job.json');
  const product = app(`fetch('/api' + location.pathname).then((reply) => reply.json()).then(
    ({ name, price }) => show('<h1>' + name + '</h1><p class="price">' + price),
    () => show('Sorry, something is amiss.'))`);

  it('gives the fresh price though its tab or its browser is killed', async () => {
    const site = await startSite({ '/kettle': product, '/api/kettle': json({ name: 'Kettle', price: 20 }) });
    const job = jobFile([`${site.url}kettle`]);
    await crawl('killed', job);
    // On Lambda a tab is a whole browser.
    for (const [index, victim] of (kind === 'local' ? ['tab', 'browser'] : ['browser']).entries()) {
      let killed;
      site.routes['/api/kettle'] = () => {
        killed ??= descendants()
          .filter(VICTIMS[victim])
          .map(({ pid }) => process.kill(pid, 'SIGKILL'));
        return json({ name: 'Kettle', price: 19 - index });
      };
      const { gaps, warnings } = await crawl('killed', job);
      expect([killed.length > 0, gaps, warnings], victim).toEqual([true, undefined, []]);
      expect(await rows('export', 'killed', '--format', 'records')).toMatchObject([{ price: `${19 - index}` }]);
    }
  });

  if (kind !== 'local') return;

  it('loses the product whose data is not found, and keeps the one whose data is down', async () => {
    const names = ['kettle', 'mug', 'pan'];
    const site = await startSite({ '*': product });
    for (const name of names) site.routes[`/api/${name}`] = json({ name: name.toUpperCase(), price: 20 });
    const job = jobFile(names.map((name) => site.url + name));
    await crawl('gone', job);
    Object.assign(site.routes, { '/api/kettle': { status: 404 }, '/api/mug': { status: 403 } });
    await crawl('gone', job);
    expect(await rows('export', 'gone', '--format', 'changes')).toMatchObject([
      { url: `${site.url}kettle`, change: 'removed' },
    ]);
    const gaps = await rows('check', 'gone');
    expect(gaps.find(({ url }) => url === `${site.url}mug`).cause).toBe('unrendered');
    const pages = await rows('export', 'gone', '--format', 'pages');
    expect(pages.map(({ notes }) => notes)).toMatchObject([
      expect.arrayContaining(['soft-404']),
      expect.arrayContaining(['render-incomplete']),
      ['rendered'],
    ]);
  });
});
