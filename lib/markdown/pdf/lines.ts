/** Joins the pieces of text that a PDF page draws into lines, in the order in which it draws them. */

/** PDF.js's text item. `transform` is its matrix, and ends with its place on the page. */
export interface TextItem {
  str: string;
  transform: number[];
  width: number;
  fontName: string;
}

export interface LinkArea {
  url: string;
  rect: number[];
}

export interface Span {
  text: string;
  url?: string;
  shift?: 'sup' | 'sub';
  /** The width of the blank before it, if that is wider than between words. */
  gap?: number;
}

export interface Line {
  spans: Span[];
  text: string;
  left: number;
  right: number;
  /** The baseline, from the page's foot. */
  y: number;
  /** The size of most of its letters. */
  size: number;
  /** The width of a letter, if all are in a fixed-width font. */
  pitch?: number;
}

interface PlacedText {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  isMono: boolean;
}

/** These are in units of the font's size. */
const [WORD_GAP, WIDE_GAP, LINE_DRIFT, LEAST_SHIFT] = [0.15, 1.2, 0.65, 0.12];

/** Positions are measured along the text's own direction, so that a page turned on its side reads like any other. */
function pieceOf({ str, transform, width }: TextItem, isMono: boolean): PlacedText {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
  const angle = Math.atan2(b, a);
  const left = x * Math.cos(angle) + y * Math.sin(angle);
  const baseline = y * Math.cos(angle) - x * Math.sin(angle);
  return { text: str, left, right: left + width, y: baseline, size: Math.hypot(c, d) || 1, isMono };
}

/** A link is an area of the page. A word's place within its piece is estimated from its share of the letters. */
function spansOf({ text, left, right, y }: PlacedText, areas: LinkArea[]): Span[] {
  const near = areas.filter(({ rect }) => rect[1]! - 2 <= y && y < rect[3]! - 2 && rect[0]! < right && left < rect[2]!);
  if (near.length === 0) return [{ text }];
  return [...text.matchAll(/\S+|\s+/g)].map(({ 0: word, index }) => {
    const middle = left + ((index + word.length / 2) / text.length) * (right - left);
    return { text: word, url: near.find(({ rect }) => rect[0]! <= middle && middle <= rect[2]!)?.url };
  });
}

function lineOf(pieces: PlacedText[], areas: LinkArea[]): Line {
  const main = pieces.reduce((longest, piece) => (piece.text.length > longest.text.length ? piece : longest));
  const largest = pieces.reduce((found, piece) => (piece.size > found.size * 1.1 ? piece : found), main);
  const isMono = pieces.every((piece) => piece.isMono);
  const pitch = isMono ? (main.right - main.left) / main.text.length || main.size : undefined;
  const spans = pieces.flatMap((piece, index): Span[] => {
    const gap = index > 0 ? piece.left - pieces[index - 1]!.right : 0;
    const rise = piece.size < largest.size * 0.9 ? (piece.y - largest.y) / largest.size : 0;
    const shift = Math.abs(rise) < LEAST_SHIFT ? undefined : rise > 0 ? 'sup' : 'sub';
    const own = spansOf(piece, areas).map((span): Span => ({ ...span, shift }));
    if (gap < main.size * WORD_GAP && gap > -main.size) return own;
    const blank = ' '.repeat(pitch ? Math.min(Math.max(1, Math.round(gap / pitch)), 200) : 1);
    return [{ text: blank, ...(gap > main.size * WIDE_GAP && { gap }) }, ...own];
  });
  const text = spans.map((span) => span.text).join('');
  return { spans, text, left: pieces[0]!.left, right: pieces.at(-1)!.right, y: largest.y, size: main.size, pitch };
}

export function linesOf(items: TextItem[], isMono: (font: string) => boolean, areas: LinkArea[]): Line[] {
  const groups: PlacedText[][] = [];
  for (const item of items) {
    if (item.str.trim() === '') continue;
    const piece = pieceOf(item, isMono(item.fontName));
    const first = groups.at(-1)?.[0];
    if (first && Math.abs(piece.y - first.y) < LINE_DRIFT * Math.max(piece.size, first.size))
      groups.at(-1)!.push(piece);
    else groups.push([piece]);
  }
  return groups.map((pieces) => lineOf(pieces, areas));
}
