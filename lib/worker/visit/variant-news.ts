/** Whether a variant has brought anything: a page that the crawl had not met, or text that no variant has shown. */
import { unescape } from 'node:querystring';
import { Parser } from 'htmlparser2';
import { LRUCache } from 'lru-cache';
import { type Outcome, pageOf } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import type { Note } from '../../notes.ts';
import { fingerprint } from '../../pipeline/changes/identity.ts';
import { findLinks } from '../../pipeline/links/index.ts';
import { isFeed } from '../../pipeline/links/syntax.ts';
import { isApiScript } from '../../scope/shapes.ts';
import { type Variant, variantOf } from '../../scope/variants.ts';
import type { Scheduler } from './discovery.ts';

const MOST_BYTES = 2_000_000;
const REMEMBERED = 50_000;
/** A view that has so many characters of its own is a page. */
const LEAST_TEXT = 20;

/** What a session's variants have shown. To forget is safe, since it only makes more of them look new. */
const memories = new WeakMap<Scheduler, LRUCache<string, true>>();

/**
 * A page's texts, less the words of its own address, which a view repeats. Of a view, numbers and the labels of links are
 * left out too. Of a facet, which is more likely a page, scripts and the addresses of pictures count.
 */
function partsOf(page: Document, { kind }: Variant): { texts: string[]; canonical?: string } {
  const own = new Set(
    unescape(page.url)
      .toLowerCase()
      .match(/\p{L}+/gu),
  );
  const words = kind === 'view' ? /\p{L}+/gu : /\p{L}+|\d+/gu;
  const texts: string[] = [];
  let [text, skipped] = ['', 0];
  let canonical: string | undefined;
  const isSkipped = (tag: string): boolean => kind === 'view' && /^(?:a|script|style)$/.test(tag);
  function endText(): void {
    if (text && skipped === 0)
      texts.push((text.toLowerCase().match(words) ?? []).filter((word) => !own.has(word)).join(' '));
    text = '';
  }
  new Parser({
    ontext: (more) => void (text += more),
    onopentag(tag, { src, rel, href }) {
      endText();
      skipped += Number(isSkipped(tag));
      if (src && kind === 'facet') texts.push(src);
      if (tag === 'link' && rel === 'canonical' && href) canonical ??= URL.parse(href, page.url)?.href;
    },
    onclosetag(tag) {
      endText();
      skipped -= Number(isSkipped(tag));
    },
    onend: endText,
  }).end(page.textUpTo(MOST_BYTES));
  return { texts, canonical };
}

/** The notes for a variant that has brought nothing. Call it before its links are scheduled. */
export function staleNotes(
  scheduler: Scheduler,
  variant: Variant,
  page: Document,
  outcome: Outcome,
  before: Outcome | undefined,
): Note[] {
  const { admission, seen } = scheduler;
  // In a later run no link is new any more.
  const hasBrought = before && pageOf(before)?.status === 200 && !before.notes?.includes('nothing-new');
  const isViewFeed = variant.kind === 'view' && isFeed(page);
  if (page.head.status >= 300 || !(page.isHtml || isViewFeed)) return [];
  const memory = memories.get(scheduler) ?? memories.set(scheduler, new LRUCache({ max: REMEMBERED })).get(scheduler)!;
  function isNew(text: string): boolean {
    const key = fingerprint(`${outcome.host} ${text}`);
    return !memory.get(key) && memory.set(key, true).has(key);
  }

  const pages = (outcome.links ?? []).flatMap((url) => {
    const target = variantOf(url, outcome.url) ? undefined : admission.identify(url);
    return target && target.id !== outcome.id && !admission.refusal(admission.step(outcome, target, 'L'))
      ? target.id
      : [];
  });
  // The pages of an index may all be known for a long way, and then it names an orphan.
  const listsOthers = variant.goesOn && pages.filter((id) => isNew(`${variant.family} ${id}`)).length > 0;
  const { texts, canonical } = isViewFeed ? { texts: [] } : partsOf(page, variant);
  const newText = texts.filter(isNew).join('').length;
  if (hasBrought || listsOthers || pages.some((id) => !seen.has(id))) return [];
  if (variant.kind === 'facet') return newText > 0 ? [] : ['nothing-new'];
  const isCopy = canonical !== undefined && admission.identify(canonical)?.id !== outcome.id;
  if (isViewFeed || isCopy || isApiScript(page.url) || findLinks(page, { embeds: false }).noindex)
    return ['nothing-new', 'disowned'];
  return newText >= LEAST_TEXT ? [] : ['nothing-new'];
}
