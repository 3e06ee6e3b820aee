/** The numbers of an ordered list. Markdown counts only upwards, by one, and in digits. */
import type { List, ListItem } from 'mdast';
import { type Box, isBox } from '../boxes.ts';
import { text } from './phrasing.ts';

/** The items that have content, in order, by the box that each was written from. */
export type Items = Map<Box, ListItem>;

const LARGEST_NUMBER = 999_999_999;
const STYLE_TYPES = new Map(
  Object.entries({
    decimal: '1',
    'lower-alpha': 'a',
    'lower-latin': 'a',
    'upper-alpha': 'A',
    'upper-latin': 'A',
    'lower-roman': 'i',
    'upper-roman': 'I',
  }),
);
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

function roman(number: number): string {
  const largest = Object.entries(ROMAN).find(([, value]) => value <= number);
  return largest ? largest[0] + roman(number - largest[1]) : '';
}

const alphabetic = (number: number): string =>
  number > 0 ? alphabetic(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';

function typeOf({ element: { attribs } }: Box): string | undefined {
  const style = /list-style(?:-type)?\s*:\s*([\w-]+)/.exec(attribs.style ?? '')?.[1];
  return STYLE_TYPES.get(style ?? '') ?? attribs.type;
}

function markerOf(number: number, type = '1'): string {
  const isRoman = /^i$/i.test(type) && number < 4000;
  const letters = isRoman ? roman(number) : /^a$/i.test(type) ? alphabetic(number) : '';
  return (/[AI]/.test(type) ? letters.toUpperCase() : letters) || String(number);
}

function integerIn(written = ''): number | undefined {
  const number = parseInt(written);
  return Math.abs(number) <= LARGEST_NUMBER ? number : undefined;
}

export const listOf = (children: ListItem[], start?: number): List => ({
  type: 'list',
  ordered: start !== undefined,
  start: start ?? 1,
  spread: children.some(({ spread }) => spread),
  children,
});

function withMarker(item: ListItem, marker: string): ListItem {
  const [first, ...rest] = item.children;
  if (first?.type !== 'paragraph')
    return {
      ...item,
      spread: true,
      children: [{ type: 'paragraph', children: [text(`${marker}.`)] }, ...item.children],
    };
  return { ...item, children: [{ ...first, children: [text(`${marker}. `), ...first.children] }, ...rest] };
}

/** A new list begins wherever the count jumps. Markers that Markdown lacks, such as letters, become text after a bullet. */
export function numberedLists(list: Box, items: Items): List[] {
  const counted = list.children.filter(isBox).filter((box) => box.tag === 'li' || items.has(box));
  const step = list.element.attribs.reversed === undefined ? 1 : -1;
  let next = integerIn(list.element.attribs.start) ?? (step > 0 ? 1 : counted.length);
  const numbered = counted.flatMap((box) => {
    const number = integerIn(box.element.attribs.value) ?? next;
    next = number + step;
    const item = items.get(box);
    return item ? { item, number, marker: markerOf(number, typeOf(box) ?? typeOf(list)) } : [];
  });
  if (numbered.some(({ marker }) => !/^\d{1,9}$/.test(marker)))
    return [listOf(numbered.map(({ item, marker }) => withMarker(item, marker)))];
  const runs: { start: number; members: ListItem[] }[] = [];
  for (const { item, number } of numbered) {
    const run = runs.at(-1);
    if (run && run.start + run.members.length === number) run.members.push(item);
    else runs.push({ start: number, members: [item] });
  }
  return runs.map(({ start, members }) => listOf(members, start));
}
