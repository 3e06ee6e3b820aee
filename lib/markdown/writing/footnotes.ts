/** Pairs the marks in a text with the notes that they lead to. */
import { type Box, closest, cutBoxes, findBoxes, holds, isBox, isLink, textOf } from '../boxes.ts';
import { type Element, isBlock, withClass } from '../elements.ts';

export interface Footnotes {
  /** The label of the note that each mark leads to. */
  marks: Map<Box, string>;
  notes: Map<Box, string>;
}

const MARK_TEXT = /^\s*[[(]?\s*(\d{1,4}|[a-z]|[*†‡]+|note \d+)\s*[\])]?[.:]?\s*$/i;
const BACK_TEXT = /^[\s↩↑^⤴\p{Variation_Selector}]+\d*$/u;

const hasMarkClass = withClass(/footnote\S*|fn-?ref\S*|noteref/);
const isNoteWidget = withClass(
  /\S*backrefs?|\S*backlink|footnote-back|reversefootnote|label|footnote-definition-label/,
);

const fragmentOf = ({ element }: Box): string | undefined => /^#(.+)/.exec(element.attribs.href ?? '')?.[1];

function isMark(box: Box): boolean {
  if (!isLink(box) || box.letters > 12 || !fragmentOf(box) || !MARK_TEXT.test(textOf(box))) return false;
  const isRaised = box.parent?.tag === 'sup' || holds(box, ({ tag }) => tag === 'sup');
  return isRaised || box.element.attribs.role === 'doc-noteref' || hasMarkClass(box.element);
}

/** A note's own number and its links back to the text mean nothing in Markdown. */
function tidy(note: Box, number: string): void {
  cutBoxes(note, (box) => {
    if (box.letters > 40) return false;
    if (isNoteWidget(box.element) || box.element.attribs.role === 'doc-backlink') return true;
    return (
      isLink(box) &&
      fragmentOf(box) !== undefined &&
      (BACK_TEXT.test(textOf(box)) || MARK_TEXT.exec(textOf(box))?.[1] === number)
    );
  });
}

/** `targets` are from the whole page, since the notes may stand outside the main content. */
export function findFootnotes(content: Box, targets: Map<Element, Box>, byId: Map<string, Element>): Footnotes {
  const found: Footnotes = { marks: new Map(), notes: new Map() };
  const passed = new Set<Box>();
  const labels = new Set<string>();
  for (const mark of findBoxes(content, isMark)) {
    if (closest(mark, (box) => found.notes.has(box))) continue;
    const target = byId.get(fragmentOf(mark)!);
    let note = target && closest(targets.get(target), ({ tag }) => isBlock(tag));
    if (note?.tag === 'dt') {
      const siblings = note.parent!.children.filter(isBox);
      const term = note;
      note = siblings[siblings.indexOf(term) + 1];
      term.children = [];
    }
    if (!note || !/^(?:li|aside|div|p|dd)$/.test(note.tag) || passed.has(note)) continue;
    if (closest(mark, (box) => box === note) || holds(note, ({ tag }) => /^h[1-6]$/.test(tag))) continue;
    if (!found.notes.has(note)) {
      const number = MARK_TEXT.exec(textOf(mark))![1]!;
      tidy(note, number);
      const label = /^\w+$/.test(number) && !labels.has(number) ? number : `note-${labels.size + 1}`;
      labels.add(label);
      found.notes.set(note, label);
    }
    found.marks.set(mark, found.notes.get(note)!);
    // A link back to a mark looks like a mark too, but the block that it leads to is no note.
    passed.add(closest(mark, ({ tag }) => isBlock(tag)) ?? mark);
  }
  return found;
}
