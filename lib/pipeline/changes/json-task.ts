/** JSON with its keys in order, so that two spellings of one value are one text. */
import type { Json } from '../../document/json.ts';
import { task } from '../../threads/task.ts';

const inOrder = (_name: string, value: Json): Json =>
  value === null || typeof value !== 'object' || Array.isArray(value)
    ? value
    : Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));

/** It reads JSON Lines too, and throws if the page is neither. */
export const orderedJsonTask = task('orderedJson', async (page, isSpaced: boolean) => {
  const { jsonTextOf, parseJson } = await import('../../document/json.ts');
  const write = (text: string): string =>
    JSON.stringify(parseJson(text), inOrder, Number(isSpaced)).replace(/\n */g, ' ');
  return () => {
    const text = jsonTextOf(page).trim();
    try {
      return write(text);
    } catch {
      return text
        .split(/\s*\n\s*/)
        .map(write)
        .join(' ');
    }
  };
});
