/** What can be told of a PDF's fonts from the text that they draw. Their names would cost a second reading of each page. */
import type { Line } from './lines.ts';
import type { Piece } from './pieces.ts';
import { totalsOf } from './totals.ts';

/** The words that show a font's pitch. In any other font, their narrow letters would make them differ. */
const SAMPLE = /^(?=.*[fijlrt])[!-~]{2,}$/;
const FEWEST_SAMPLES = 5;

/** Many fonts of a fixed width do not say that they are. Returns those in which all letters are found equally wide. */
export function fixedWidthFonts(pieces: Piece[]): Set<string> {
  const pitches = new Map<string, Map<string, number>>();
  for (const { font, text, left, right, size } of pieces) {
    if (!font || !SAMPLE.test(text.replaceAll(' ', ''))) continue;
    const own = pitches.get(font) ?? pitches.set(font, new Map()).get(font)!;
    own.set(text, (right - left) / size / text.length);
  }
  const isEven = (found: number[]): boolean => {
    const middle = found.sort((a, b) => a - b)[found.length >> 1]!;
    const alike = found.filter((pitch) => Math.abs(pitch - middle) < middle * 0.005);
    return alike.length >= Math.max(FEWEST_SAMPLES, found.length * 0.7);
  };
  return new Set([...pitches].flatMap(([font, own]) => (isEven([...own.values()]) ? font : [])));
}

/** The fonts of the running text: each draws a good part of the long lines. */
export function textFonts(lines: Line[]): Set<string | undefined> {
  const long = lines.filter(({ text, pitch }) => text.length > 30 && !pitch);
  const totals = totalsOf(long.map(({ font }) => [font, 1]));
  return new Set([...totals].filter(([, count]) => count > long.length * 0.2).map(([font]) => font));
}

export const styleOf = ({ font, size }: Line): string => `${font} ${Math.round(size * 2)}`;
