/** The pieces that views are made of. */
import { hash } from 'node:crypto';
import { domainToUnicode } from 'node:url';
import { clipped, type Content, type Html, markup } from './markup.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'calm' | 'quiet';

export interface TableRow {
  /** What the row is of. An update moves a row that it knows, so the focus stays on the same thing. */
  key: string;
  cells: Content[];
  /** What a saved report's search box is compared with. */
  words?: string;
}

export const idOf = (...names: string[]): string => `k${hash('sha1', names.join(' '), 'hex').slice(0, 12)}`;

/** Spaces and unseen characters would hide where a URL ends. */
function readable(escapes: string): string {
  try {
    return decodeURIComponent(escapes).replace(/[\p{C}\p{Z}]/gu, encodeURIComponent);
  } catch {
    return escapes;
  }
}

/** Takes any text, and gives the international host names in it their own letters. */
export const readableHosts = (text: string): string =>
  text.replace(/\bxn--[a-z\d-]+/g, (label) => domainToUnicode(label) || label);

/** As an address bar shows it. Escapes of ASCII stay, since they may mean something else than their character. */
export const readableUrl = (url: string): string =>
  url.replace(/^\w+:\/\/[^/]*/, readableHosts).replace(/(?:%[89a-f][\da-f])+/gi, readable);

export const shortUrl = (url: string): string => clipped(readableUrl(url).replace(/^https?:\/\//, ''));

/** Anything but a web address stays text. */
export const externalLink = (url: string, label = shortUrl(url)): Html =>
  /^https?:\/\//i.test(url) ? markup`<a href="${url}" rel="noreferrer noopener">${label}</a>` : markup`${label}`;

export const badge = (tone: Tone, text: Content): Html => markup`<span class="badge ${tone}">${text}</span>`;

export const soft = (text: Content): Html => markup`<span class="soft">${text}</span>`;

/** A second line, under a cell's first. */
export const subline = (text: Content): Content => text && markup`<small class="subline">${text}</small>`;

export const wordsAttribute = (words: string | undefined): Content => words && markup` data-words="${words}"`;

/** A head that starts with `#` is that of a column of numbers. On a phone each cell is labelled with its head. */
export function table(name: string, heads: string[], rows: TableRow[]): Html {
  const labels = heads.map((head) => head.replace(/^#/, '').trim());
  const kinds = heads.map((head) => head.startsWith('#') && markup` class="number"`);
  const rowOf = ({ key, cells, words }: TableRow): Html =>
    markup`<tr id="${idOf(name, key)}"${wordsAttribute(words)}>${cells.map(
      (cell, at) => markup`<td${kinds[at]} data-label="${labels[at]}"><div>${cell}</div></td>`,
    )}</tr>\n`;
  const head = labels.map((label, at) => markup`<th scope="col"${kinds[at]}>${label}</th>`);
  return markup`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${rows.map(rowOf)}</tbody></table></div>`;
}

export const section = (id: string, title: string, note: Content, body: Content): Html =>
  markup`<section id="${id}"><header><h2>${title}</h2><p>${note}</p></header>${body}</section>\n`;

export const facts = (pairs: [name: string, value: Content][]): Html =>
  markup`<dl class="facts">${pairs.map(([name, value]) => (value || value === 0) && markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

export const note = (tone: Tone, text: Content): Html => markup`<li class="${tone}">${text}</li>`;

export interface Choice {
  label: string;
  href: string;
  isCurrent: boolean;
}

export const choices = (kind: 'tabs' | 'chips', label: string, all: Choice[]): Html =>
  markup`<nav class="${kind}" aria-label="${label}">${all.map(
    ({ label: text, href, isCurrent }) =>
      markup`<a id="${idOf(label, text)}" href="${href}"${isCurrent && markup` aria-current="page"`}>${text}</a>`,
  )}</nav>`;
