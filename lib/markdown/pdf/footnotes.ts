/** Takes the notes from the foot of each page, where they would land inside a sentence that runs on to the next. */
import type { Line, Span } from './lines.ts';

const LABEL = /^(?:\d{1,3}(?![\d,]|\.\d)|[*∗†‡§¶]{1,3})/;

const labelOf = ({ spans, text }: Line): string | undefined =>
  LABEL.exec(spans[0]?.shift === 'sup' ? spans[0].text.trim() : text)?.[0];

function withoutLabel(line: Line, label: string): Line {
  const [first, ...rest] = line.spans;
  const spans = [{ ...first, text: first!.text.trimStart().slice(label.length).replace(/^[.)]/, '') }, ...rest];
  return { ...line, spans: spans.filter(({ text }) => text !== '') };
}

/**
 * A note is small type that begins with a label which stands raised in the text above it. Returns the pages without
 * their notes, and the notes by identifiers that the marks now carry. `first` is the number of the first page.
 */
export function takeFootnotes(
  pages: Line[][],
  bodySize: number,
  first: number,
): { pages: Line[][]; notes: Map<string, Line[]> } {
  const notes = new Map<string, Line[]>();
  const rest = pages.map((page, index) => {
    const isSmall = (line: Line): boolean => line.size < bodySize * 0.95 && !line.table;
    const isMark = ({ shift, text }: Span, label: string): boolean => shift === 'sup' && text.trim() === label;
    const marks = new Map<Span, string>();
    const taken = new Set<Line>();
    let note: Line[] | undefined;
    for (const line of page) {
      const label = isSmall(line) ? labelOf(line) : undefined;
      const isAtFoot =
        label &&
        !page.some(
          (other) =>
            !isSmall(other) &&
            other.text.length > 20 &&
            other.y < line.y &&
            other.left < line.right &&
            line.left < other.right,
        );
      const mark =
        isAtFoot &&
        page
          .filter(({ y }) => y > line.y)
          .flatMap(({ spans }) => spans.slice(1))
          .find((span) => !marks.has(span) && isMark(span, label));
      const drop = note ? note.at(-1)!.y - line.y : 0;
      if (mark) {
        const identifier =
          /\d/.test(label) && first === 1 && !notes.has(label) ? label : `${first + index}-${marks.size + 1}`;
        marks.set(mark, identifier);
        notes.set(identifier, (note = [withoutLabel(line, label)]));
      } else if (note && isSmall(line) && drop > 0 && drop < 1.7 * line.size) note.push(line);
      else note = undefined;
      if (note) taken.add(line);
    }
    const marked = (span: Span): Span => (marks.has(span) ? { text: '', note: marks.get(span) } : span);
    return page.filter((line) => !taken.has(line)).map((line) => ({ ...line, spans: line.spans.map(marked) }));
  });
  return { pages: rest, notes };
}
