/** Cuts the lines that were not chosen out of a page's boxes. */
import { collapse } from '../../document/visible-text.ts';
import { type Box, closest, cutBoxes, findBoxes, holds, isImage } from '../boxes.ts';
import { isWithin, type Line } from './lines.ts';

/** What a figure may say beside its caption. */
const MOST_OTHER_LETTERS = 300;

function imageCaptionedBy(line: Line): Box | undefined {
  if (!isWithin(line, 'caption')) return undefined;
  const isTooLarge = ({ letters }: Box): boolean => letters > 3 * line.letters + MOST_OTHER_LETTERS;
  const figure = closest(line.block.box, (box) => isTooLarge(box) || holds(box, isImage));
  return figure && !isTooLarge(figure) ? findBoxes(figure, isImage).at(-1) : undefined;
}

/** Returns the captions among the cut lines, which become the text of their images. */
export function cutLines(page: Box, lines: Line[], kept: boolean[]): Map<Box, string> {
  const captions = new Map<Box, string>();
  const tallies = new Map<Box, { kept: number; cut: number }>();
  function count(pieces: Line['pieces'], fate: 'kept' | 'cut', letters: number): void {
    for (const [holder] of pieces) {
      for (let box: Box | undefined = holder; box; box = box.parent) {
        let tally = tallies.get(box);
        if (!tally) tallies.set(box, (tally = { kept: 0, cut: 0 }));
        if (fate === 'kept') tally.kept += letters / pieces.length;
        else tally.cut += letters / pieces.length;
      }
    }
  }
  const [first, last] = [kept.indexOf(true), kept.lastIndexOf(true)];
  const captionLines = new Set<Line>();
  for (const [at, line] of lines.entries()) {
    const image = kept[at] || line.clutter > 0 || at < first - 3 || at > last + 3 ? undefined : imageCaptionedBy(line);
    if (!image) count(line.pieces, kept[at] ? 'kept' : 'cut', line.letters);
    else {
      captions.set(image, collapse(`${captions.get(image) ?? ''} ${line.text}`));
      captionLines.add(line);
    }
  }

  // What has no text, such as a picture, shares the fate of most of the text around it.
  const isCut = (box: Box): boolean => {
    if (box.formula || box.code !== undefined) return false;
    const own = tallies.get(box);
    if (own) return own.kept === 0;
    const around = tallies.get(closest(box, (outer) => tallies.has(outer))!)!;
    return around.kept < around.cut;
  };
  // Boxes that are cut whole stay as they are inside, since a footnote may yet be taken from them.
  for (const [at, line] of lines.entries()) {
    for (const [box, place] of kept[at] ? [] : line.pieces)
      if (tallies.get(box)?.kept || captionLines.has(line)) box.children[place] = ' ';
  }
  cutBoxes(page, isCut);
  return captions;
}
