/** Crawled content, served so that it runs no script, reaches no network and has no origin. */
import { readDocument } from '../../archive/bodies.ts';
import { type Capture, pageOf, readableOf } from '../../archive/outcome.ts';
import { Document } from '../../document/document.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { withSpool } from '../../fetch/body/spool.ts';
import { redirectTarget } from '../../fetch/headers.ts';
import { formatSize } from '../../job/units.ts';
import type { Catalogs } from '../../query/catalog/catalogs.ts';
import { hasPartFailed, partAt } from '../../query/catalog/queries.ts';
import { findRun, isBeingDeleted } from '../../run/run.ts';
import { markup } from '../html/markup.ts';
import { runPath, withParameters } from '../views/paths.ts';
import { MOST_REDIRECTS, type Source, storedAt } from './lookup.ts';
import { type Addresses, rewriteCss, rewriteHtml } from './rewrite.ts';
import { withSprites } from './unscripted.ts';

/** A `page` is shown in a frame, and a `part` is loaded by one. */
export type Role = 'page' | 'part' | 'screenshot';

/** A click on a link may leave the frame, for the console's view of its target. */
export const SANDBOX = 'allow-top-navigation-by-user-activation';

const LONGEST_WAIT_FOR_PARTS = 30_000;
const MOST_RUNS_BACK = 10;

const HEADERS = {
  'content-security-policy':
    `sandbox ${SANDBOX}; default-src 'none'; img-src 'self' data:; style-src 'self' data: 'unsafe-inline'; ` +
    "font-src 'self' data:; media-src 'self' data:; frame-src 'self'; form-action 'none'; base-uri 'none'",
  // A sandboxed page has no origin, so its own parts are foreign to it. The secret in their addresses guards them.
  'cross-origin-resource-policy': 'cross-origin',
  'access-control-allow-origin': '*',
  'referrer-policy': 'no-referrer',
};

export const contentPath = (grant: string, { run }: Pick<Source, 'run'>, role: Role, url: string): string =>
  `/stored/${grant}/${encodeURIComponent(run.name)}/${run.run}/${role}?url=${encodeURIComponent(url).replaceAll("'", '%27')}`;

const reply = (status: number, type: string, body: string | Buffer, headers = {}): Response =>
  new Response(body as string, {
    status,
    headers: { ...HEADERS, 'content-type': typeof body === 'string' ? `${type}; charset=utf-8` : type, ...headers },
  });

/** Reads as much of a body as may be held in memory. */
export const readStored = ({ backend, run }: Source, capture: Capture): Promise<{ page: Document; size: number }> =>
  withSpool(async (spool) => {
    const whole = await readDocument(backend.blobs, run.job, capture, { spool });
    return { page: new Document(whole.source), size: whole.size };
  });

/** What a browser fetched in this run, or if it asked in vain, in the last run before that got it. */
async function fetchedPart(
  { backend, run, job }: Source,
  catalogs: Catalogs,
  url: string,
): Promise<Capture | undefined> {
  for (let number = run.run; number > Math.max(0, run.run - MOST_RUNS_BACK); number--) {
    const earlier = number === run.run ? run : await findRun(backend, { job: run.job, run: number });
    if (!earlier || isBeingDeleted(earlier)) continue;
    const { catalog } = await catalogs.of(earlier, job, LONGEST_WAIT_FOR_PARTS);
    const part = partAt(catalog, url);
    if (part || (earlier === run && !hasPartFailed(catalog, url))) return part;
  }
  return undefined;
}

/** An error's body is no image or style sheet, so an earlier run's takes its place. */
async function findPart(
  source: Source,
  catalogs: Catalogs,
  url: string,
  redirects = MOST_REDIRECTS,
): Promise<Capture | undefined> {
  const entry = await storedAt(source, url, ({ status }) => status < 400);
  const own = entry && pageOf(entry.outcome)!.body;
  if (entry?.run === source.run.run) return own;
  const part = await fetchedPart(source, catalogs, url);
  if (!part) return own;
  const location = redirectTarget((await readStored(source, part)).page.head, url);
  return location && redirects > 0 ? findPart(source, catalogs, location, redirects - 1) : part;
}

/** What is no HTML, as a frame can show it. */
function asPage(page: Document, size: number, addresses: Addresses): Response {
  const { url, type } = page;
  if (type.startsWith('image/'))
    return reply(
      200,
      'text/html',
      markup`<!doctype html><img alt="" style="max-width: 100%" src="${addresses.part(url)}">`.text,
    );
  if (/^text\/|[/+](?:json|xml|javascript)$/.test(type)) return reply(200, 'text/plain', page.text);
  return reply(
    200,
    'text/plain',
    `This is ${formatSize(size)} of ${type || 'binary data'}, which cannot be shown here.`,
  );
}

/** As an attachment it can be an image or a font, and never a document. */
function asPart(page: Document, size: number, addresses: Addresses): Response {
  if (size > MAX_READ_BYTES)
    return reply(
      413,
      'text/plain',
      `This is ${formatSize(size)}, which is too large to show. The web archive under Downloads has it.`,
    );
  const headers = { 'content-disposition': 'attachment' };
  if (page.type === 'text/css') return reply(200, page.type, rewriteCss(page.text, page.url, addresses), headers);
  const isMedia = /^(?:(?:image|font|audio|video)\/[\w.+-]+|application\/pdf)$/.test(page.type);
  return reply(200, isMedia ? page.type : 'application/octet-stream', page.body, headers);
}

export async function storedContent(
  source: Source,
  catalogs: Catalogs,
  grant: string,
  role: Role,
  url: string,
): Promise<Response> {
  const addresses: Addresses = {
    part: (url) => contentPath(grant, source, 'part', url),
    frame: (url) => contentPath(grant, source, 'page', url),
    link: (url) => withParameters(`${runPath(source.run.name, source.run.run)}/stored`, { url }),
  };
  const entry = role === 'part' ? undefined : await storedAt(source, url);
  const answer = entry && pageOf(entry.outcome);
  const capture =
    role === 'screenshot' ? answer?.screenshot : answer ? readableOf(answer) : await findPart(source, catalogs, url);
  if (!capture) return reply(404, 'text/plain', `Run ${source.run.run} has not stored ${url}`);
  const { page, size } = await readStored(source, capture);
  if (role !== 'page') return asPart(page, size, addresses);
  if (!page.isHtml) return asPage(page, size, addresses);
  const html = await withSprites(page.text, page.url, async (url) => {
    const part = await findPart(source, catalogs, url);
    const sprite = part && (await readStored(source, part)).page;
    return sprite?.type === 'image/svg+xml' ? sprite.text : undefined;
  });
  return reply(200, 'text/html', rewriteHtml(html, page.url, addresses, answer?.rendered !== undefined));
}
