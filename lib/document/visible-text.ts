import { createHash, type Hash } from 'node:crypto';
import { Tokenizer } from 'htmlparser2';
import type { Document } from './document.ts';

/** What a reader sees of a page, with white space collapsed. */
export interface VisibleText {
  title: string;
  /** The first `h1`. One that holds a link and stands before `main` is the site's name, and gives way to the first in there. */
  heading: string;
  text: string;
  /** How much of the text is in `main`, or all of it on a page without one. */
  mainLength(): number;
  /** A fingerprint of what lies past the limits on size, so that a change there is still noticed. */
  rest?: string;
}

export interface VisibleLink {
  /** As it is written. */
  href: string;
  words: string;
  isDownload: boolean;
}

const UNSEEN = new Set(['script', 'style', 'template', 'noscript', 'svg', 'iframe', 'title']);
const INLINE = new Set('a abbr b bdi code del em font i ins mark s small span strong sub sup time u wbr'.split(' '));
const VOID = new Set('area base br col embed hr img input link meta source track wbr'.split(' '));
/** Their end tags may be left out, so there is no telling without a tree where a hidden one ends. */
const OPEN_ENDED = new Set('body dd dt html li option p td th tr'.split(' '));
const HIDING_STYLE = /display\s*:\s*none/i;
const MAX_BYTES = 10_000_000;
const MAX_CHARACTERS = 2_000_000;

export const collapse = (text: string): string =>
  text
    .replace(/[\u00ad\u200b\ufeff]/g, '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();

export const separatesWords = (tag: string): boolean => !INLINE.has(tag);

/** Builds no tree, so depth costs nothing. `onLink` hears of each link that a reader sees. */
export function visibleText(page: Document, onLink?: (link: VisibleLink) => void): VisibleText {
  const html = page.textUpTo(MAX_BYTES);
  const seen = { title: '', heading: '', text: '' };
  let tag = '';
  let attribute = '';
  let hidden = false;
  /** The `a` element that is open. */
  let link: VisibleLink | undefined;
  let unseen: { tag: string; depth: number } | undefined;
  let heading: 'ahead' | 'open' | 'behind' = 'ahead';
  let isSiteName = false;
  /** Where in the text it starts and ends. */
  let main: { from: number; to?: number } | undefined;
  let rest: Hash | undefined =
    page.size > MAX_BYTES ? createHash('sha1').update(page.body.subarray(MAX_BYTES)) : undefined;

  const add = (piece: string): void => {
    const room = MAX_CHARACTERS - seen.title.length - seen.text.length;
    if (piece.length > room && !unseen)
      rest = (rest ?? createHash('sha1')).update(piece.slice(room).replace(/\s/g, ''));
    if (room === 0) return;
    const text = piece.slice(0, room);
    if (unseen?.tag === 'title') seen.title += text;
    if (unseen) return;
    seen.text += text;
    if (heading === 'open') seen.heading += text;
    if (link) link.words += text;
  };
  const closeLink = (): void => {
    if (link?.href) onLink!({ ...link, words: collapse(link.words) });
    link = undefined;
  };
  const addToLink = (value: string): void => {
    if (link && tag === 'a' && attribute === 'href') link.href += value;
    else if (link && tag === 'img' && attribute === 'alt') link.words += value;
  };
  const open = (): void => {
    if (unseen) unseen.depth += Number(tag === unseen.tag);
    else if (UNSEEN.has(tag) || (hidden && !VOID.has(tag) && !OPEN_ENDED.has(tag))) unseen = { tag, depth: 1 };
    else if (tag === 'h1' && heading === 'ahead') heading = 'open';
    else if (separatesWords(tag)) add(' ');
    if (unseen) return;
    if (tag === 'main') main ??= { from: seen.text.length };
    else if (tag === 'a') isSiteName ||= heading === 'open' && !main;
    else if (tag === 'h1' && isSiteName && main && main.to === undefined)
      [heading, seen.heading, isSiteName] = ['open', '', false];
  };
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    {},
    {
      ontext: (start, end) => add(html.slice(start, end)),
      ontextentity: (point) => add(String.fromCodePoint(point)),
      onopentagname(start, end) {
        tag = html.slice(start, end).toLowerCase();
        hidden = false;
        if (!onLink || tag !== 'a') return;
        closeLink();
        if (!unseen) link = { href: '', words: '', isDownload: false };
      },
      onattribname(start, end) {
        attribute = html.slice(start, end).toLowerCase();
        hidden ||= attribute === 'hidden';
        if (link && tag === 'a' && attribute === 'download') link.isDownload = true;
      },
      onattribdata(start, end) {
        hidden ||= attribute === 'style' && HIDING_STYLE.test(html.slice(start, end));
        if (link) addToLink(html.slice(start, end));
      },
      onopentagend() {
        if (tag === 'a' && hidden) link = undefined;
        open();
      },
      onselfclosingtag: () => (separatesWords(tag) ? add(' ') : undefined),
      onclosetag(start, end) {
        const name = html.slice(start, end).toLowerCase();
        if (name === unseen?.tag && --unseen.depth === 0) unseen = undefined;
        if (name === 'h1' && heading === 'open') heading = 'behind';
        if (name === 'main' && main && !unseen) main.to = seen.text.length;
        if (name === 'a') closeLink();
        if (separatesWords(name)) add(' ');
      },
      onattribentity: (point) => addToLink(String.fromCodePoint(point)),
      onattribend: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: closeLink,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return {
    title: collapse(seen.title),
    heading: collapse(seen.heading),
    text: collapse(seen.text),
    mainLength: () => collapse(seen.text.slice(main?.from, main?.to)).length,
    ...(rest && { rest: rest.digest('hex').slice(0, 12) }),
  };
}
