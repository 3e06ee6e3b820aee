/** Recognises what a server sends in place of the page that was asked for. */
import type { Document } from '../../document/document.ts';
import type { VisibleText } from '../../document/visible-text.ts';
import { hasPasswordField } from './login-pages.ts';
import { byStatus, byTemplate, isBareCaptcha, isGuardPage } from './markup.ts';
import { DENIAL, type ErrorPage, HEADINGS, SENTENCES } from './wording.ts';

const SHORT_TEXT = 600;
const SHORT_DENIAL = 300;
const SHORT_DENIAL_WITH_FORM = 1000;
export const SMALL_BODY = 32_768;
const SEARCHED_BYTES = 500_000;
const GUARD_HEADERS = ['cf-mitigated', 'x-amzn-waf-action', 'x-vercel-mitigated', 'sg-captcha'];
const DETOUR =
  /\b(?:log-?in|sign-?in|auth|captcha|challenge|blocked|maintenance|consent|queue|password|anmelden|connexion|wartung)\b/i;
const ERROR_NUMBER = /(?<![\w.,€$£#-])(?:40[34]|410|429|50[23])(?![\w%]|[.,-]\d)/;

const plain = (text: string): string => text.replaceAll('’', "'");
const markupOf = (body: Buffer): string => body.toString('latin1', 0, SEARCHED_BYTES);

export function byHead({ url, head: { status, headers } }: Document): ErrorPage | undefined {
  if (GUARD_HEADERS.some((name) => headers[name])) return 'blocked';
  if (status === 301 || status === 308) {
    const target = URL.parse(headers.location?.[0] ?? '', url);
    const isDetour = !target || target.href === url || (DETOUR.test(target.pathname) && !DETOUR.test(url));
    return isDetour ? 'unavailable' : 'gone';
  }
  return status === 200 || status === 203 ? undefined : byStatus(status);
}

const partsOf = (heading: string): string[] =>
  plain(heading.slice(0, 300))
    .split(/ [-–—|·•] |[:|!.] |[｜：]/)
    .map((part) => part.trim());

export function byHeading(heading: string): ErrorPage | undefined {
  const parts = partsOf(heading);
  return HEADINGS.find(([, phrases]) => parts.some((part) => phrases.test(part)))?.[0];
}

export const isDenialHeading = (heading: string): boolean => partsOf(heading).some((part) => DENIAL.test(part));

/** Whether a page says that its reader lacks the right to it, and holds little else but a login form. */
export const isDenial = (page: Document, { heading, mainLength }: VisibleText): boolean =>
  isDenialHeading(heading) && mainLength() <= (hasPasswordField(page) ? SHORT_DENIAL_WITH_FORM : SHORT_DENIAL);

/** Cheap enough for every page of a plain crawl: it passes over all but small pages, and decodes only their titles. */
export function looksLikeChallenge(body: Buffer): boolean {
  if (body.length > SMALL_BODY) return false;
  const markup = markupOf(body);
  const title = /<title[^<>]{0,200}>([^<]{1,200})</i.exec(markup)?.[1] ?? '';
  return byHeading(Buffer.from(title, 'latin1').toString()) === 'blocked' || isGuardPage(markup);
}

/** Whether a bot guard, and not the site itself, has answered. */
export const isChallenge = ({ head, isHtml, body }: Document): boolean =>
  GUARD_HEADERS.some((name) => head.headers[name]) || (isHtml && isGuardPage(markupOf(body)));

/** What a page plainly calls itself, however much else it holds. */
export const byAnnouncement = ({ body }: Document, { title, heading }: VisibleText): ErrorPage | undefined =>
  byHeading(title) ?? byHeading(heading) ?? byTemplate(markupOf(body));

/** A status code in a heading. It may be a model's number, so it counts only where there is other cause for doubt. */
export function byErrorNumber({ url }: Document, { title, heading }: VisibleText): ErrorPage | undefined {
  const number = ERROR_NUMBER.exec(`${heading} ${title}`)?.[0];
  return number && !new URL(url).pathname.includes(number) ? byStatus(Number(number)) : undefined;
}

/** What a short page says or shows. A long one may do so in passing. */
export function byHints(page: Document, seen: VisibleText): ErrorPage | undefined {
  const { text } = seen;
  if (isDenial(page, seen)) return 'blocked';
  if (text.length > SHORT_TEXT) return undefined;
  if (isBareCaptcha(markupOf(page.body))) return 'blocked';
  if (text === '') return 'unavailable';
  return SENTENCES.find(([, phrases]) => phrases.test(plain(text)))?.[0] ?? byErrorNumber(page, seen);
}
