/**
 * A fetched page, served for pointing. It has no origin, and only our script has its nonce. Its styles and pictures
 * are fetched once, ahead of it, so the frame can have no request made to any site.
 */
import { randomBytes } from 'node:crypto';
import type { Document } from '../../document/document.ts';
import type { GetPart, Pages } from '../../operations/pointing/pages.ts';
import { pageScripts } from '../../page-scripts.ts';
import { ask } from '../../pipeline/pointing/task.ts';
import { type Addresses, rewriteCss, rewriteHtml } from '../stored/rewrite.ts';
import { PLACE } from './messages.ts';

export const FRAME_SANDBOX = 'allow-scripts';

export interface Frame {
  page(): Response;
  part(number: number): Promise<Response>;
}

interface Part {
  type: string;
  body: string | Buffer;
}

const outline = (mark: string, line: string, tint?: string): string =>
  `[data-gossamer-${mark}] { outline: ${line} !important; outline-offset: -1px !important;${tint ? ` box-shadow: inset 0 0 0 9999px ${tint} !important;` : ''} }`;

/** The page is the site's own and so is always light. Later rules win. */
const STYLE = `html, body { overflow: visible !important; opacity: 1 !important; visibility: visible !important; }
* { cursor: pointer !important; pointer-events: auto !important; user-select: none !important; }
:focus { outline: none; } [data-gossamer-cursor] { scroll-margin: 30vh; }
gossamer-voice { position: fixed; inset: 0; z-index: 2147483647; pointer-events: none !important; color: transparent; overflow: hidden; }
gossamer-voice:focus-visible { box-shadow: inset 0 0 0 3px #1c6572; }
${outline('mark~=item', '2px dashed #1c8496')}
${['column', 'detail', 'region'].map((kind) => outline(`mark~=${kind}`, '2px solid #1f8a53', '#1f8a5322')).join('\n')}
${['next', 'link'].map((kind) => outline(`mark~=${kind}`, '2px solid #7a45c4', '#7a45c422')).join('\n')}
${outline('mark~=ignored', '2px dotted #a5372e', '#80808066')}
${outline('cursor', '3px solid #d96b00')}`;

const HEADERS = {
  'cross-origin-resource-policy': 'cross-origin',
  'access-control-allow-origin': '*',
  'referrer-policy': 'no-referrer',
};

const policyOf = (script: string): string =>
  `sandbox ${FRAME_SANDBOX}; default-src 'none'; script-src ${script}; img-src 'self' data:; style-src 'self' data: 'unsafe-inline'; ` +
  "font-src 'self' data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";

const SHOWN_TYPE = /^(?:image|font)\/[\w.+-]+$/;
const UNUSED_FILE = /\.(?:eot|ttf|otf|woff|mp4|webm)(?:$|\?)/i;

/** `path` is where the frame is served. Its parts lie under that, by number. */
export async function openFrame(pages: Pages, page: Document, path: string): Promise<Frame> {
  const numbers = new Map<string, number>();
  const urls: string[] = [];
  const parts = new Map<number, Promise<Part | undefined>>();
  const room = { sheets: 40, pictures: 120, others: 40 };
  const addresses: Addresses = {
    part: (url) => `${path}/${numbers.get(url) ?? numbers.set(url, urls.push(url) - 1).get(url)!}`,
    frame: () => 'about:blank',
    link: () => '#',
  };
  const PART = new RegExp(
    `(<link\\b[^<>]*?|@import\\s*url\\(["']?|<img\\b[^<>]*?\\ssrc(?:set)?=")?${path}/(\\d+)`,
    'g',
  );

  /** Fetches the parts that a rewritten text names, and those that its style sheets name. */
  async function fetchParts(text: string, get: GetPart): Promise<void> {
    const found = [...text.matchAll(PART)].map(([, before, number]) => ({
      number: Number(number),
      kind:
        before === undefined
          ? ('others' as const)
          : before.startsWith('<img')
            ? ('pictures' as const)
            : ('sheets' as const),
    }));
    const inner: Promise<unknown>[] = [];
    async function fetchPart(url: string, isSheet: boolean): Promise<Part | undefined> {
      const part = await get(url, isSheet ? 'stylesheet' : 'image');
      if (!part || !isSheet)
        return part && { type: SHOWN_TYPE.test(part.type) ? part.type : 'application/octet-stream', body: part.body };
      const body = rewriteCss(part.text, part.url, addresses);
      inner.push(fetchParts(body, get));
      return { type: 'text/css; charset=utf-8', body };
    }
    const own: Promise<unknown>[] = [];
    for (const wanted of ['sheets', 'pictures', 'others'])
      for (const { number, kind } of found) {
        const url = urls[number];
        if (kind !== wanted || !url || parts.has(number) || UNUSED_FILE.test(url) || room[kind]-- <= 0) continue;
        const part = fetchPart(url, kind === 'sheets').catch(() => undefined);
        parts.set(number, part);
        own.push(part);
      }
    await Promise.all(own);
    await Promise.all(inner);
  }

  const html = rewriteHtml(await ask(page, 'numbered', PLACE), page.url, addresses, true);
  // Without its parts the page is plain, and can still be pointed at.
  const begun = new Promise<void>((begin) => {
    const use = (get: GetPart): Promise<void> => (begin(), fetchParts(html, get));
    pages.withParts(page, use).catch(() => begin());
  });

  return {
    page() {
      const nonce = randomBytes(18).toString('base64');
      const doctype = /^\s*<!doctype/i.test(html) ? '<!doctype html>' : '';
      // Ours comes first, where no tag that the page leaves open can take it in.
      const body = `${doctype}<script nonce="${nonce}">${pageScripts().pointing}</script><style>${STYLE}</style>${html}`;
      const own = {
        'content-type': 'text/html; charset=utf-8',
        'content-security-policy': policyOf(`'nonce-${nonce}'`),
      };
      return new Response(body, { headers: { ...HEADERS, ...own } });
    },
    async part(number) {
      const part = await begun.then(() => parts.get(number));
      const own = {
        'content-type': part?.type ?? 'text/plain',
        'content-disposition': 'attachment',
        'content-security-policy': "sandbox; default-src 'none'",
      };
      return new Response((part?.body ?? '') as string, { status: part ? 200 : 404, headers: { ...HEADERS, ...own } });
    },
  };
}
