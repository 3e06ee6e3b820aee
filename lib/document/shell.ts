import type { Document } from './document.ts';
import { renderedDocument } from './rendered-document.ts';
import { visibleText } from './visible-text.ts';

const SCRIPT = /<script(?![^>]{0,300}type=["']?(?:application\/(?:ld\+)?json|text\/(?:template|html|plain)))[\s>]/i;
const HANDLER = /<[a-z][^<>]{0,500}\s(?:on(?:load|error|pageshow|scroll|click|change)\s*=|href=["']?javascript:)/i;
const CONTENT = /<(?:img|video|audio|i?frame|form|object|embed)[\s>]/i;
const NOSCRIPT = /<noscript[\s>].{0,5000}?<\/noscript>/gis;
const SURROUNDINGS = /<(nav|header|footer|aside|button|noscript)[\s>].{0,50000}?<\/\1>/gis;
/** Where an app puts its pages. */
const EMPTY_MOUNT =
  /<(main|app-root|div(?=[^<>]{0,200}\sid=["']?(?:app|root|__next|__nuxt)["'\s>]))\b[^<>]{0,300}>\s{0,200}<\/\1>/i;
const MOST_TEXT = 60;
/** Room for a consent banner or an error message. */
const MOST_STRAY_TEXT = 200;
const LARGEST_BARE_PAGE = 100_000;
/** Every page of a plain crawl is asked, so the larger ones, which are seldom menus alone, are passed over. */
const LARGEST_SHELL = 32_000;
const SCANNED_BYTES = 5_000_000;

/** Whether a browser would run any code in the markup. */
export const hasScripts = (markup: string): boolean => SCRIPT.test(markup) || HANDLER.test(markup);

/** Whether a page that has no links shows next to nothing else either, until its scripts have run. */
export function isEmptyShell(page: Document): boolean {
  if (page.head.status !== 200 || !page.isHtml) return false;
  const markup = page.textUpTo(SCANNED_BYTES);
  return (
    SCRIPT.test(markup) && visibleText(page).text.length < MOST_TEXT && !CONTENT.test(markup.replace(NOSCRIPT, ''))
  );
}

/** Whether there is next to no text between a page's menus and its footer. */
export function saysLittle(page: Document): boolean {
  if (page.size > LARGEST_BARE_PAGE) return false;
  return visibleText(renderedDocument(page, page.text.replace(SURROUNDINGS, ' '))).text.length < MOST_STRAY_TEXT;
}

/** Whether a page has its menus, but only an empty place for a script to put the rest in. */
export const isShellWithMenus = (page: Document): boolean =>
  page.head.status === 200 &&
  page.isHtml &&
  page.size <= LARGEST_SHELL &&
  EMPTY_MOUNT.test(page.body.toString('latin1')) &&
  SCRIPT.test(page.text) &&
  saysLittle(page);
