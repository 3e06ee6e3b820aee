/** TeX that stands in a page's text, for a script to set. Prices, shell variables and patterns use the same signs. */
import { type Box, isBox } from '../boxes.ts';
import type { PageIndex } from '../elements.ts';
import type { Formula } from './formulas.ts';

const DELIMITED = new RegExp(
  [
    /\\\((?<inline>[^]{1,2000}?)\\\)/,
    /\\\[(?<bracketed>[^]{1,2000}?)\\\]/,
    /\$\$(?<display>[^]{1,2000}?)\$\$/,
    /(?<environment>\\begin\{(?<name>(?:equation|align|gather|multline|eqnarray)\*?)\}[^]{1,2000}?\\end\{\k<name>\})/,
    // No space inside either sign and no word outside, which rules out "$5 and $10" and "$HOME/$USER".
    /(?<![\w$\\])\$(?<dollars>[^\s$](?:[^$]{0,500}[^\s$\\])?)\$(?![\w${(])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const COMMAND = /\\[a-zA-Z]{2}/;
const SCRIPT = /[\p{L}\d)}|][_^][\p{L}\d{\\*+-]/u;

/** It has a command, or it has a raised or lowered part and no words such as `my_name`. */
function isPlainlyTex(tex: string): boolean {
  if (/(?<!\\)%/.test(tex)) return false;
  return COMMAND.test(tex) || (SCRIPT.test(tex) && !/[a-z]{4}/i.test(tex.replace(/\{[^{}]*\}/g, '')));
}

/** Cuts a text into words and formulas. Unless the page is known to use TeX, only what is plainly TeX counts. */
export function splitAtTex(text: string, hasTex: boolean): (string | Formula)[] {
  if (!/[$\\]/.test(text)) return [text];
  const parts: (string | Formula)[] = [];
  let end = 0;
  for (const { 0: whole, index, groups } of text.matchAll(DELIMITED)) {
    const { inline, bracketed, display, environment, dollars } = groups!;
    const tex = (inline ?? bracketed ?? display ?? environment ?? dollars)!;
    const mayBePrice = dollars !== undefined && /^\d|%/.test(dollars);
    if (!isPlainlyTex(tex) && (!hasTex || mayBePrice)) continue;
    parts.push(text.slice(end, index), { tex, isDisplay: (inline ?? dollars) === undefined });
    end = index + whole.length;
  }
  return [...parts, text.slice(end)];
}

function holdsPlainTex(box: Box | string): boolean {
  if (!isBox(box)) return splitAtTex(box, false).length > 1;
  return !/^(?:code|kbd|samp|tt)$/.test(box.tag) && box.children.some(holdsPlainTex);
}

/** The script may be part of a bundle, or be loaded by another, so the text counts as well. */
export const usesTex = (content: Box, { scripts }: PageIndex): boolean =>
  scripts.some(({ attribs }) => /mathjax|katex/i.test(attribs.src ?? attribs.type ?? '')) || holdsPlainTex(content);
