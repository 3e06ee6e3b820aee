/** A run as files that a browser opens from disk. */
import { posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { escapeText } from 'entities/escape';
import { type Answer, isEmbed, isSeed, type Outcome, pageOf } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import { chunksOf, MAX_READ_BYTES } from '../../fetch/body/body.ts';
import type { Job } from '../../job/schema.ts';
import { cssCharset } from '../../pipeline/links/index.ts';
import { createLinkResolver } from '../../pipeline/links/resolve.ts';
import type { RunReader } from '../../reader/run-reader.ts';
import { readPages } from '../../reader/stored.ts';
import { createIdentity } from '../../scope/url.ts';
import { rewriteStyle } from '../references.ts';
import { createNamer } from './names.ts';
import { rewritePage } from './rewrite.ts';

export interface MirrorFile {
  /** Within the mirror, with `/` between its parts. */
  path: string;
  /** It can be read until the next file is asked for. */
  content: Iterable<Buffer | string>;
}

/** What the run has for a URL: a file, or the id of the URL that it redirects to. */
interface Held {
  url: string;
  /** Names the one answer that is written. */
  record: string;
  type: string;
  title?: string;
  role: 'seed' | 'page' | 'part';
  redirectsTo?: string;
  path?: string;
}

export const FRONT_PAGE = 'index.html';
export const MIRROR_MARK = '<meta name="generator" content="Gossamer mirror">';
const MOST_REDIRECTS = 20;

const recordOf = ({ body, rendered }: Answer): string => `${body.segment} ${body.offset} ${rendered?.offset}`;
const encoded = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

/** The last good answer, if this run's is an error. What a browser asked for counts where no page has the URL. */
function answerOf(outcome: Outcome): Answer | undefined {
  const answer = [pageOf(outcome), outcome.earlier].find((one) => one && (one.status === 200 || one.location));
  return (outcome.kind ?? 'part') === 'part' && !outcome.post ? answer : undefined;
}

function frontPage(title: string, all: Held[]): string {
  const list = (role: Held['role']): string =>
    all
      .filter((held) => held.role === role && held.path)
      .map(
        ({ url, title, path }) =>
          `<li><a href="${encoded(path!)}">${escapeText(title ?? url)}</a> <small>${escapeText(url)}</small>\n`,
      )
      .join('');
  const heading = escapeText(title);
  return `<!doctype html>\n<meta charset="utf-8">${MIRROR_MARK}\n<title>${heading}</title>\n<h1>${heading}</h1>\n<ul>\n${list('seed')}</ul>\n<ul>\n${list('page')}</ul>\n`;
}

/** The front page comes first. The run's URLs are held in memory. */
export async function* mirrorOf(reader: RunReader, job: Job, title: string): AsyncGenerator<MirrorFile> {
  const identify = createIdentity(job);
  const held = new Map<string, Held>();

  async function* answers(): AsyncGenerator<{ id: string; url: string; answer: Answer; outcome: Outcome }[]> {
    for (const commit of reader.commits)
      yield (await reader.outcomesOf(commit)).flatMap((outcome) => {
        const [answer, target] = [reader.isCurrent(outcome) && answerOf(outcome), identify(outcome.url)];
        return answer && target ? { id: target.id, url: outcome.url, answer, outcome } : [];
      });
  }

  for await (const some of answers())
    for (const { id, url, answer, outcome } of some) {
      const redirectsTo = answer.location && identify(answer.location)?.id;
      if ((redirectsTo === id && answer.status !== 200) || (outcome.kind && held.has(id) && !held.get(id)!.redirectsTo))
        continue;
      const role = outcome.kind || isEmbed(outcome) ? 'part' : isSeed(outcome) ? 'seed' : 'page';
      const type = answer.rendered || (!answer.type && role !== 'part') ? 'text/html' : answer.type;
      const own: Held = { url, record: recordOf(answer), type, title: answer.title, role };
      held.set(id, answer.location && redirectsTo !== id ? { ...own, redirectsTo: redirectsTo ?? '' } : own);
    }
  const nameOf = createNamer();
  const files = [...held.values()]
    .filter(({ redirectsTo }) => redirectsTo === undefined)
    .sort((a, b) => (a.url < b.url ? -1 : 1));
  for (const file of files) file.path = nameOf(file.url, file.type);
  yield { path: FRONT_PAGE, content: [frontPage(title, files)] };

  function pathOf(url: string): string | undefined {
    let found = held.get(identify(url)?.id ?? '');
    for (let count = 0; found?.redirectsTo && count < MOST_REDIRECTS; count++) found = held.get(found.redirectsTo);
    return found?.path;
  }

  const locatorFor =
    (from: string, charset: string) =>
    (reference: string, base: string): string => {
      const fragment = URL.parse(reference, base)?.hash ?? '';
      const url = /^\s*(?:#(?![!/])|$)/.test(reference)
        ? undefined
        : createLinkResolver(new URL(base.split('#')[0]!), () => charset)(reference);
      if (!url) return reference;
      // In a job that renders, a route is a page of its own.
      const path = pathOf(url + fragment) ?? pathOf(url);
      return (path ? encoded(posix.relative(posix.dirname(`/${from}`), `/${path}`)) : url) + fragment;
    };

  function contentOf(page: Document, { path, type }: Held, isRendered: boolean): MirrorFile['content'] {
    const { url, size } = page;
    if (size <= MAX_READ_BYTES && page.isHtml)
      return [rewritePage(page.text, { url, locate: locatorFor(path!, page.charset), isRendered })];
    if (size > MAX_READ_BYTES || !(type === 'text/css' || path!.endsWith('.css'))) return chunksOf(page.content);
    const locate = locatorFor(path!, cssCharset(page));
    return [
      `\ufeff${rewriteStyle(legacyHookDecode(page.body, cssCharset(page)), (reference) => locate(reference, url))}`,
    ];
  }

  for await (const some of answers()) {
    const own = some.filter(({ id, answer }) => held.get(id)?.path && held.get(id)!.record === recordOf(answer));
    for await (const [{ id, answer }, page] of readPages(reader, own))
      yield { path: held.get(id)!.path!, content: contentOf(page, held.get(id)!, answer.rendered !== undefined) };
  }
}
