/** The pieces of text that a PDF page draws, as a reader sees them. */

/** PDF.js's text item. `transform` is its matrix, and ends with its place on the page. */
export interface TextItem {
  str: string;
  transform: number[];
  width: number;
  fontName: string;
}

/** Of PDF.js's annotations, what a form's field has. */
export interface Field {
  fieldType?: string;
  fieldValue?: string | string[] | null;
  exportValue?: string;
  buttonValue?: string;
  pushButton?: boolean;
  password?: boolean;
  hidden?: boolean;
  rect: number[];
}

/** Positions are along the text's own direction, so that a page turned on its side reads like any other. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  /** The baseline, from the page's foot. */
  y: number;
  size: number;
  font: string;
  isMono: boolean;
  /** Its middle on the page as it is shown, from the top left corner. */
  middle: { x: number; y: number };
}

/** Turns a place in the page's own space into one on the page as it is shown. */
export type ToShown = (x: number, y: number) => number[];

/** Ligatures, and the forms that Hebrew and Arabic letters take within a word. Nobody searches for those. */
const SHAPED = /[\ufb00-\ufdff\ufe70-\ufefc]+/g;
const FIELD_SIZE = 10;
/** How far an accent with such a gap reaches past its letter's start, in units of the font's size. */
const [LEAST_REACH, MOST_REACH] = [0.43, 0.48];
const ACCENTS = new Map(
  Object.entries({
    '`': '\u0300',
    '´': '\u0301',
    ˆ: '\u0302',
    '˜': '\u0303',
    '¯': '\u0304',
    '˘': '\u0306',
    '˙': '\u0307',
    '¨': '\u0308',
    '˚': '\u030a',
    '˝': '\u030b',
    ˇ: '\u030c',
    '¸': '\u0327',
    '˛': '\u0328',
  }),
);

export function pieceOf({ str, transform, width, fontName }: TextItem, isMono: boolean, toShown: ToShown): Piece {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
  const [angle, size] = [Math.atan2(b, a), Math.hypot(c, d) || 1];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const left = x * cos + y * sin;
  const [shownX, shownY] = toShown(x + (width / 2) * cos - (size / 3) * sin, y + (width / 2) * sin + (size / 3) * cos);
  return {
    text: str.replace(SHAPED, (letters) => letters.normalize('NFKC')),
    left,
    right: left + width,
    y: y * cos - x * sin,
    size,
    font: fontName,
    isMono,
    middle: { x: shownX!, y: shownY! },
  };
}

/** Bold type and shadows are made by drawing a text again in nearly the same place. */
export function withoutOverprint(pieces: Piece[]): Piece[] {
  const drawn = new Map<string, Piece[]>();
  return pieces.filter((piece) => {
    const same = drawn.get(piece.text) ?? drawn.set(piece.text, []).get(piece.text)!;
    const near = Math.min(piece.size / 8, (piece.right - piece.left) / 2);
    const isCopy = same
      .slice(-50)
      .some(({ left, y }) => Math.abs(left - piece.left) < near && Math.abs(y - piece.y) < near);
    return !isCopy && same.push(piece);
  });
}

const accented = (letter: string, accent: string): string =>
  (letter.replace('ı', 'i') + ACCENTS.get(accent)!).normalize();

/** TeX draws an accent by itself, and then steps back to draw the letter under it. */
export function withAccentsJoined(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    const [before = '', after] = [last?.text.at(-1), piece.text[0]!];
    const reach = last ? (last.right - piece.left) / piece.size : 0;
    const overlaps = last && reach > 1 / 8 && reach < 1 && Math.abs(last.y - piece.y) < piece.size / 2;
    if (overlaps && ACCENTS.has(before) && /\p{L}/u.test(after)) {
      // An accent that is centred over a wide letter leaves a gap, which PDF.js takes for a space. "à" is a word.
      const isInWord =
        reach > LEAST_REACH &&
        reach < MOST_REACH &&
        /^\p{Ll}/u.test(after) &&
        !/^`.(?!\p{L})/u.test(before + piece.text);
      const text = last.text.slice(0, -1);
      joined.splice(
        -1,
        1,
        { ...last, text: isInWord ? text.trimEnd() : text, y: piece.y },
        { ...piece, text: accented(after, before) + piece.text.slice(1) },
      );
    } else if (overlaps && ACCENTS.has(after) && /\p{L}/u.test(before)) {
      joined.splice(
        -1,
        1,
        { ...last, text: last.text.slice(0, -1) + accented(before, after) },
        { ...piece, text: piece.text.slice(1) },
      );
    } else joined.push(piece);
  }
  return joined.filter(({ text }) => text !== '');
}

function valueOf({ fieldType, fieldValue, exportValue, buttonValue, pushButton, password, hidden }: Field): string {
  if (!fieldType || pushButton || password || hidden) return '';
  if (fieldType === 'Btn')
    return fieldValue && fieldValue !== 'Off' && fieldValue === (buttonValue ?? exportValue) ? '☑' : '☐';
  return [fieldValue ?? []].flat().join(', ').trim();
}

/** What was entered in a form is no part of the page's drawing. Each value goes after the text to its left or above it. */
export function withFields(drawn: Piece[], fields: Field[], toShown: ToShown): Piece[] {
  const pieces = [...drawn];
  for (const field of fields) {
    const str = valueOf(field);
    if (!str) continue;
    const [left = 0, bottom = 0, right = 0, top = 0] = field.rect;
    const beside = pieces.filter(({ y }) => y > Math.max(bottom - 3, top - 30) && y < top - 3);
    const before = beside.findLast((piece) => piece.left < left);
    const neighbour = before ?? beside[0];
    const size = neighbour?.size ?? FIELD_SIZE;
    const transform = [size, 0, 0, size, left, neighbour?.y ?? top - size];
    const piece = pieceOf(
      { str, transform, width: Math.min(right - left, (str.length * size) / 2), fontName: '' },
      false,
      toShown,
    );
    const place = neighbour
      ? pieces.indexOf(neighbour) + Number(neighbour === before)
      : pieces.findLastIndex(({ y }) => y >= top - 3) + 1;
    pieces.splice(place, 0, piece);
  }
  return pieces;
}
