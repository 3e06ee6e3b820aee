/** Turns the scores of a page's lines into the choice of those that stay. */
import { type Box, isCell } from '../boxes.ts';
import { isHeading } from '../elements.ts';
import { PRICE } from './clutter.ts';
import { findTitle, leadsAway, type PageLines, sumsBy } from './features.ts';
import { type Block, isWithin, type Line } from './lines.ts';

/** Lost text is worse than a stray line, so the threshold is lower than would be best for F1. */
const CAUTION = 0.85;
const LEAST_RECALL = 0.8;
/** What a line needs that stands beside a story's run of paragraphs. */
const SURE = 0.7;
const MOST_IN_CLUTTER = 0.1;
/** Items or cells with longer lines than this lay the page out. */
const LONGEST_ITEM = 300;

const sum = (figures: number[]): number => figures.reduce((all, figure) => all + figure, 0);

/** A table of data or a plain list makes sense only as a whole. */
function unitOf(line: Line): Block | Line {
  const isPart = ({ tag }: Box): boolean => /^(?:li|t[dhr]|tbody|thead|tfoot|d[dt])$/.test(tag);
  let block: Block | undefined = line.block.box.tag === 'p' ? line.block.parent : line.block;
  if (!block || !isPart(block.box) || block.end - block.start > (isCell(block.box) ? 4 : 2)) return line;
  while (isPart(block.box) && block.parent) block = block.parent;
  return block.box.letters / (block.end - block.start) < LONGEST_ITEM ? block : line;
}

/**
 * The score from which lines stay. The expected F1 is highest where that is half of it, so the less sure the scorer
 * is of a page, the more of it stays. It is lowered until the expected recall is at least `LEAST_RECALL`.
 */
function thresholdOf(lines: Line[], scores: number[]): number {
  const expected = sum(lines.map(({ letters }, at) => letters * scores[at]!));
  let [right, found, best, enough] = [0, 0, 0, 0];
  for (const at of [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!)) {
    right += lines[at]!.letters * scores[at]!;
    found += lines[at]!.letters;
    best = Math.max(best, right / (expected + found));
    if (right >= LEAST_RECALL * expected) enough ||= scores[at]!;
  }
  return Math.min(best * CAUTION, enough);
}

/** A news story or a blog post has one run of paragraphs, which is most of its text. */
function isStory({ lines, metadata, looksLikeManual }: PageLines, scores: number[]): boolean {
  const hasSigns =
    metadata.claimsStory || lines.some((line) => isWithin(line, 'declaredBody') || isWithin(line, 'comments'));
  if (!hasSigns || metadata.isThread || metadata.claimsProduct || looksLikeManual) return false;
  const sure = lines.filter((_, at) => scores[at]! > 0.5);
  const inRun = sure.filter((line) => isWithin(line, 'story'));
  return sum(inRun.map(({ block }) => block.box.ownProse)) > sum(sure.map(({ letters }) => letters)) * 0.7;
}

/** A link to another of the site's stories, with at most a few words such as "Read more:". */
const isTeaser = (line: Line, url: string): boolean =>
  line.letters >= 20 &&
  line.linked > line.letters * 0.7 &&
  !leadsAway(line, url) &&
  !['blockquote', 'table'].some((name) => isWithin(line, name)) &&
  !line.links[0]?.element.attribs.href!.includes('#');

/** In a table, a class such as `date` or `player` says what a value is. */
const isBesideText = (line: Line): boolean =>
  !isWithin(line, 'story') ||
  (['beside', 'caption', 'aside'].some((name) => isWithin(line, name)) &&
    !isCell(line.block.box) &&
    !isWithin(line, 'blockquote'));

/** Returns whether each line stays. */
export function chooseLines(page: PageLines, ownScores: number[]): boolean[] {
  const { lines, metadata, url } = page;
  const units = lines.map(unitOf);
  const weighted = sumsBy(units, (at) => ownScores[at]! * lines[at]!.letters);
  const letters = sumsBy(units, (at) => lines[at]!.letters);
  const scores = lines.map((_, at) => weighted(at) / letters(at));
  const story = isStory(page, scores);
  const least = thresholdOf(lines, scores);
  const passes = (at: number): boolean => (scores[at] ?? 0) >= least;
  const title = findTitle(page);
  const passing = [...lines.keys()].filter(passes);
  /** A manual loses nothing between its first line and its last. */
  const isInManual = (at: number): boolean =>
    page.looksLikeManual && !metadata.isThread && !metadata.claimsProduct && at > passing[0]! && at < passing.at(-1)!;

  /** The labels often leave out a price, which a reader wants beside its product. */
  const isPrice = ({ letters, text }: Line): boolean => letters < 60 && PRICE.test(text);
  const ownPrice = metadata.claimsProduct
    ? lines.findIndex((line, at) => at > title && !line.clutter && isPrice(line))
    : -1;
  const isWantedPrice = (line: Line, at: number): boolean =>
    !story && isPrice(line) && (at === ownPrice || at === title + 1 || passes(at - 1) || passes(at + 1));

  const expected = sum(lines.map((line, at) => line.letters * scores[at]!));
  const expectedOfClutter = sum(lines.map((line, at) => line.clutter * scores[at]!));
  /** The rules are believed, unless the scorer is sure of a line, or finds much of the text in what they would cut. */
  const isStray = ({ clutter, letters }: Line, at: number): boolean =>
    clutter === letters &&
    expectedOfClutter < expected * MOST_IN_CLUTTER &&
    (story || letters < 45 || scores[at]! < 0.6);

  /** A heading stays with its text, and a paragraph with the two around it. */
  function belongsWithNeighbours({ block, linked, letters }: Line, at: number): boolean {
    const staysBeside = (other: number): boolean => passes(other) && lines[other]!.block.parent === block.parent;
    if (linked > letters / 2 || scores[at]! < least / 3) return false;
    return isHeading(block.box.tag) && !story ? passes(at + 1) : staysBeside(at - 1) && staysBeside(at + 1);
  }

  return lines.map((line, at) => {
    // A story's headline is its title, and no part of its text.
    if (at === title) return !story;
    if (story && (isTeaser(line, url) || (isBesideText(line) && scores[at]! < SURE))) return false;
    if (isStray(line, at)) return false;
    if (passes(at)) return true;
    return (
      line.clutter === 0 &&
      (line.block.box.code !== undefined ||
        isInManual(at) ||
        isWantedPrice(line, at) ||
        belongsWithNeighbours(line, at))
    );
  });
}
