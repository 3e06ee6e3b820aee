import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { startShop } from '../../example/shop.ts';
import { createProgram } from '../../lib/cli/program.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { useBackend } from '../support/backends.ts';
import { BRISK, gossamer, scratch } from '../support/cli.ts';
import { startSite, startWeb } from '../support/sites.ts';

const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const blocksIn = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);
const commandsIn = (text) =>
  blocksIn(text, 'sh')
    .flatMap((block) => [...block.matchAll(/^(?:npx )?gossamer ([^|>#\n]*)/gm)])
    .map(([, line]) => line.trim().split(/ +/));

const anchorsIn = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

describe.each(PAGES)('%s', (page) => {
  const text = readFileSync(page, 'utf8');

  it('links only to files and headings that exist, and shows only valid job files, commands and flags', () => {
    const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
    for (const block of blocksIn(text, 'yaml')) expect(jobSchema.safeParse(parse(block)).error, block).toBeUndefined();
    for (const words of commandsIn(text)) {
      const path = [createProgram()];
      for (const word of words)
        if (path.at(-1).commands.length > 0) path.push(path.at(-1).commands.find((command) => command.name() === word));
      const flags = path.flatMap(({ options }) => options.map(({ long }) => long));
      expect(flags, words.join(' ')).toEqual(expect.arrayContaining(words.filter((word) => word.startsWith('--'))));
    }
  });
});

describe('the README', () => {
  const section = (heading) =>
    readFileSync('README.md', 'utf8')
      .split(/^## /m)
      .find((text) => text.startsWith(heading));

  /** Runs a section's commands, with a site of the test's own in place of example.com. Returns their output. */
  async function follow(heading, url, crawlFlags, options) {
    const outputs = [];
    for (const words of commandsIn(section(heading))) {
      const args = words.map(
        (word) => ({ 'https://example.com/': url, 'example.com': new URL(url).hostname })[word] ?? word,
      );
      const { code, stdout, stderr } = await gossamer([...args, ...(words[0] === 'crawl' ? crawlFlags : [])], options);
      expect(code, stderr).toBe(0);
      outputs.push(stdout);
    }
    return outputs;
  }

  it('archives a site', async () => {
    const [web, files] = [await startWeb(1, 5), scratch()];
    await follow('Archive', web.seeds[0], ['--delay', 0], { cwd: files() });
    expect(readFileSync(files('site.wacz'), 'latin1')).toContain(web.urls[4]);
  });

  it('builds a corpus', async () => {
    const [site, files] = [await startSite({ '/': '<h1>A page</h1><p>About kettles.</p>' }), scratch()];
    const [scraped, , , found] = await follow('Build', site.url, ['--delay', 0], { cwd: files() });
    expect(scraped).toContain('# A page');
    expect(readdirSync(files('corpus'), { recursive: true }).join()).toContain('.md');
    expect(found).toContain(site.url);
  });

  it("watches a shop's prices", async ({ onTestFinished }) => {
    const [shop, hook] = [await startShop(), await startSite({ '/prices': 'ok' })];
    onTestFinished(shop.close);
    const job = blocksIn(section('Watch'), 'yaml')[0].replace('https://shop.example/', shop.url);
    const files = scratch({ 'shop.yaml': job });
    const options = { cwd: files(), env: { SLACK_URL: `${hook.origin}/prices` } };
    await follow('Watch', shop.url, ['--delay', 0], options);
    expect(hook.hits).toHaveLength(1);
    expect(readFileSync(files('prices.csv'), 'utf8').trim().split('\n')).toHaveLength(31);

    shop.nextDay();
    await gossamer(['crawl', 'shop.yaml', '--delay', 0], options);
    expect(hook.hits).toHaveLength(2);
  });

  describe('on the emulated stack', () => {
    const end = useBackend('aws', { pace: BRISK });

    it('pauses, inspects and resumes a crawl', async () => {
      const web = await startWeb(1, 1000);
      const [, , status, waiting] = await follow('Run it on AWS', web.seeds[0], ['--allow-private'], { env: end.env });
      expect(status).toContain('PAUSED');
      expect(waiting).toContain(web.sites[0].url);
    });
  });
});
