import { GossamerError } from '../../errors.ts';
import { markdownDocument } from '../../exports/markdown.ts';
import { renderMode } from '../../job/render.ts';
import { openScraper, type ScrapedPage, type ScrapeOptions } from '../../operations/scrape/index.ts';
import type { Flags } from '../command.ts';
import { toStdout } from '../destination.ts';
import { printLine, say } from '../output.ts';

interface ScrapeFlags extends Flags, Omit<ScrapeOptions, 'render'> {
  render?: string | true;
}

/** A bare `--render` means `always`, and takes the word after it for its value even if that is a URL. */
function readRender(render: ScrapeFlags['render'], urls: string[]): [ScrapeOptions['render'], string[]] {
  if (typeof render !== 'string') return [render && 'always', urls];
  if (/[.:]/.test(render)) return ['always', [render, ...urls]];
  const { data } = renderMode.safeParse(render);
  if (data) return [data, urls];
  throw new GossamerError('USAGE', `--render cannot be "${render}". Give never, auto or always.`);
}

/** Several pages are told apart by front matter. One alone gets its title as a heading, if its text lacks it. */
async function textOf({ url, title, markdown }: ScrapedPage, isAlone: boolean): Promise<string> {
  if (!isAlone) return `${markdownDocument({ url, title, markdown })}\n`;
  if (!title || /^# /m.test(markdown) || markdown.includes(title)) return `${markdown}\n`;
  const { escapeText } = await import('../../markdown/writing/serialize.ts');
  return `# ${escapeText(title)}\n\n${markdown}\n`;
}

export async function run(flags: ScrapeFlags, given: string[]): Promise<void> {
  const [render, urls] = readRender(flags.render, given);
  if (urls.length === 0) throw new GossamerError('USAGE', 'Give the URL of a page to scrape.');
  const scraper = await openScraper(urls, {
    ...flags,
    render,
    records: flags.json === true,
    isOnlyMarkdown: !flags.json,
  });
  try {
    for (const url of scraper.urls) {
      try {
        const page = await scraper.scrape(url);
        if (flags.json) await printLine(JSON.stringify(page));
        else if (page.markdown) await toStdout([await textOf(page, urls.length === 1)]);
        const source = page.url === url ? url : `${page.url}, where ${url} leads`;
        if (page.problem) say(`${page.markdown ? 'Incomplete:' : 'No text from'} ${source}: ${page.problem}.`);
        if (!page.markdown && page.records.length === 0) process.exitCode = 1;
      } catch (error) {
        if (!(error instanceof GossamerError && error.code === 'CRAWL_FAILED')) throw error;
        if (flags.json) await printLine(JSON.stringify({ url, error: error.message }));
        say(`gossamer: ${error.message}`);
        process.exitCode = 1;
      }
    }
  } finally {
    await scraper.close();
  }
}
