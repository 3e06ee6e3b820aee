import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { parseJob } from '../../lib/job/file.ts';
import { openLocalBackend } from '../support/backends.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { itWithShared, shared } from '../support/shared.ts';
import { links, redirect, startSite, startWeb } from '../support/sites.ts';

describe('the command line', () => {
  it.for([
    [['crawl', 'htp://a.example'], 2, /only http/],
    [['crawl', 'missing.txt'], 2, /no file missing\.txt/],
    [['crawl', 'http://127.0.0.1:1/', '--max-pages', 'ten'], 2, /--max-pages cannot be "ten"/],
    [['crawl', 'http://127.0.0.1:1/', '--max-pages', '1,5'], 2, /--max-pages cannot be "1,5"/],
    [['crawl', 'http://127.0.0.1:1/', '--scope', 'wide'], 2, /--scope cannot be "wide".*prefix/],
    [['crawl', 'http://127.0.0.1:1/', '--max-page', '3'], 2, /Did you mean.*--max-pages/],
    [['crawl', 'bad.yaml'], 2, /bad\.yaml.*2.*limits/s],
    [['status', 'nothing'], 1, /no crawl in/],
  ])('refuses %j with one clear message, and makes no data folder', async ([args, code, message]) => {
    const files = scratch({ 'bad.yaml': 'seeds: [http://127.0.0.1:1/]\nlimts: { pages: 3 }\n' });
    const result = await gossamer(args, { cwd: files() });
    expect([result.code, result.stdout]).toEqual([code, '']);
    expect(result.stderr).toMatch(message);
    expect(result.stderr).not.toMatch(/\n\s+at /);
    expect(existsSync(files('gossamer-data'))).toBe(false);
  });

  it('suggests the stored job whose name was mistyped', async () => {
    const { backend, flags, close } = await openLocalBackend();
    onTestFinished(close);
    await saveJob(backend, parseJob({ seeds: ['http://127.0.0.1:1/'] }, { name: 'shop', folder: '.' }));
    const { code, stderr } = await gossamer(['crawl', 'shpo', ...flags]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean shop?')]);
  });

  it('says so when a seed redirects to another site, and fetches that page alone', async () => {
    const other = await startSite({ '*': links('/more') }, '127.0.0.3');
    const site = await startSite({ '/': redirect(other.url) });
    const { stderr } = await gossamer(['crawl', site.url, '--delay', 0, '--allow-private'], { cwd: scratch()() });
    expect(stderr).toContain('redirects to another site');
    expect(other.paths()).toEqual(['/']);
  });

  it('loses nothing when it can write no more', async () => {
    const web = await startWeb(1, 300, (body) => body.padEnd(3000));
    const args = ['crawl', web.seeds[0], '--delay', '0', '--json', '--data', scratch()()];
    const limited = [
      '-c',
      'trap "" XFSZ; ulimit -f 300; exec "$@"',
      'sh',
      process.execPath,
      process.env.GOSSAMER_CLI,
      ...args,
    ];
    const { code, stderr } = await promisify(execFile)('sh', limited).catch((error) => error);
    expect(code).toBe(1);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(JSON.parse((await gossamer(args)).stdout).counts).toMatchObject({ discovered: 300, succeeded: 300 });
  });

  const playCases = async (cases, ...flags) => {
    const crawl = [
      process.execPath,
      process.env.GOSSAMER_CLI,
      'crawl',
      '--delay',
      '0',
      '--data',
      scratch()(),
      ...flags,
    ];
    const env = { ...process.env, CASES: cases };
    return (await promisify(execFile)(process.execPath, [shared('cases/run.mjs'), ...crawl], { env })).stdout;
  };

  itWithShared('cases/run.mjs')('crawls all the awkward sites', async () => {
    expect(await playCases('sites')).toMatch(/^\d+ passed, 0 failed/);
  });

  itWithShared('cases/embeds.mjs')('fetches the parts that other crawlers miss', async () => {
    for (const cases of ['embeds', 'embeds-2'])
      expect(await playCases(cases, '--embeds')).toMatch(/^\d+ passed, 0 failed/);
  });
});
