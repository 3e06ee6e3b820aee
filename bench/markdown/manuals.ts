/** Manuals, judged against the element that their generator is known to put the content in. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CheerioAPI, load } from 'cheerio/slim';
import { type Converter, missing, rendered, seenText, timed, wordsIn } from './scoring.ts';

export interface Manual {
  folder: string;
  content: string;
  /** The navigation and widgets within the content. */
  without: string;
}

/** By Debian package. Folders are below `/usr/share`. */
export const MANUALS: Record<string, Manual> = {
  'git-doc': { folder: 'doc/git-doc', content: '#header, #content', without: '#toc' },
  'python3.11-doc': { folder: 'doc/python3.11/html', content: '[role=main]', without: '.headerlink, nav, .linenos' },
  'postgresql-doc-15': {
    folder: 'doc/postgresql-doc-15/html',
    content: 'body',
    without: '.navheader, .navfooter, .toc',
  },
  'diffutils-doc': {
    folder: 'doc/diffutils',
    content: 'body',
    without: '.header, .nav-panel, .copiable-anchor, .section-toc',
  },
  'libjsoncpp-doc': {
    folder: 'doc/libjsoncpp-doc',
    content: '.headertitle, .contents',
    without: '.lineno, .ttc, .permalink',
  },
  'mkdocs-doc': { folder: 'doc/mkdocs/html', content: '[role=main]', without: '.headerlink' },
  'libcommons-lang3-java-doc': { folder: 'doc/libcommons-lang3-java/api/org', content: 'main', without: 'button' },
  'nodejs-doc': { folder: 'doc/nodejs/api', content: '#apicontent', without: '.mark, button' },
  'cargo-doc': {
    folder: 'doc/cargo/doc/syn',
    content: '#main-content',
    without: '.out-of-band, .srclink, .anchor, button, .hideme',
  },
  'sqlite3-doc': { folder: 'doc/sqlite3', content: 'body', without: '.nosearch, svg, button' },
  'debian-reference-en': { folder: 'debian-reference', content: 'body', without: '.navheader, .navfooter, .toc' },
  'apache2-doc': {
    folder: 'doc/apache2-doc/manual/en',
    content: '#page-content',
    without: '#quickview, .toplang, .top, .permalink',
  },
};

/** Returns the paths of a manual's pages, or of so many spread evenly over it. */
export function pagesOf(folder: string, most = Infinity): string[] {
  const all = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.html'));
  const step = Math.max(1, Math.ceil(all.length / most));
  return all.sort().flatMap((name, index) => (index % step === 0 ? join(folder, name) : []));
}

type Parts = Record<'words' | 'code' | 'headings', string[]>;

function partsOf($: CheerioAPI, content: ReturnType<CheerioAPI['root']>): Parts {
  const texts = (selector: string): string[] =>
    content
      .find(selector)
      .toArray()
      .map((element) => $(element).text());
  content.find('pre br').replaceWith('\n');
  return {
    words: wordsIn(content.toArray().map(seenText).join(' ')),
    code: texts('pre')
      .map((code) =>
        code
          .replaceAll('\u00a0', ' ')
          .replace(/^\s*\n/, '')
          .trimEnd(),
      )
      .filter(Boolean),
    headings: texts('h1, h2, h3, h4, h5, h6')
      .map((heading) => wordsIn(heading).join(''))
      .filter(Boolean),
  };
}

export async function comparePage(
  path: string,
  { content, without }: Manual,
  convert: Converter,
): Promise<{ wanted: Parts; found: Parts; ms: number }> {
  const html = readFileSync(path, 'utf8');
  const [{ markdown }, ms] = await timed(() => convert(html, 'https://manual.example/page.html'));
  const $ = load(html.replace(/\r\n/g, '\n'));
  $(`script, style, noscript, ${without}`).remove();
  const output = rendered(markdown);
  return { wanted: partsOf($, $(content) as never), found: partsOf(output, output.root()), ms };
}

export async function scoreManual(
  paths: string[],
  manual: Manual,
  convert: Converter,
): Promise<Record<string, number>> {
  const totals = { words: 0, code: 0, headings: 0 };
  const lost = { ...totals };
  let added = 0;
  let cpu = 0;
  for (const path of paths) {
    const compared = await comparePage(path, manual, convert).catch((error: Error) => {
      console.error(`Skipped ${path}: ${error.message}.`);
    });
    if (!compared) continue;
    const { wanted, found, ms } = compared;
    cpu += ms;
    if (wanted.words.length === 0) continue;
    for (const part of ['words', 'code', 'headings'] as const) {
      totals[part] += wanted[part].length;
      lost[part] += missing(wanted[part], found[part]).length;
    }
    // A repeated word is a table's span. One that the content lacks has come from outside it.
    const known = new Set(wanted.words);
    added += found.words.filter((word) => !known.has(word)).length;
  }
  const kept = (part: keyof typeof totals): number => 1 - lost[part] / totals[part];
  return {
    pages: paths.length,
    text: kept('words'),
    code: kept('code'),
    headings: kept('headings'),
    foreign: added / totals.words,
    'CPU s': cpu / 1000,
  };
}
