/** The figures that describe each line to the scorer. A change here needs the model to be trained again. */
import { collapse } from '../../document/visible-text.ts';
import { type Box, linkShare } from '../boxes.ts';
import { isHeading } from '../elements.ts';
import type { Metadata } from '../metadata.ts';
import { namesOf, PRICE } from './clutter.ts';
import { type Block, isWithin, type Line, SURROUNDINGS } from './lines.ts';

export interface PageLines {
  lines: Line[];
  metadata: Metadata;
  description: string;
  url: string;
  looksLikeManual: boolean;
}

const TAG_GROUPS = ['p', 'h1', 'h2', 'h3', 'h4 h5 h6', 'li', 'td th', 'dt dd', 'pre', 'figcaption', 'summary'];
const TAG_NUMBERS = new Map(TAG_GROUPS.flatMap((tags, at) => tags.split(' ').map((tag) => [tag, at] as const)));
/** Only so much of a line is read, from its start. */
const SAMPLE = 160;

export const sampleOf = ({ text }: Line): string => collapse(text.trimStart().slice(0, SAMPLE));
const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

/** Returns a function that sums a figure over the lines from `start` up to `end`. */
function rangeSums(figures: number[]): (start: number, end: number) => number {
  const sums = [0];
  for (const figure of figures) sums.push(sums.at(-1)! + figure);
  return (start, end) => sums[Math.min(end, figures.length)]! - sums[Math.max(0, start)]!;
}

/** Returns a function that sums a figure over all the lines that have one key. */
export function sumsBy<Key>(keys: Key[], figureOf: (at: number) => number): (at: number) => number {
  const sums = new Map<Key, number>();
  for (const [at, key] of keys.entries()) sums.set(key, (sums.get(key) ?? 0) + figureOf(at));
  return (at) => sums.get(keys[at]!)!;
}

/** The nearest blocks around a line of which each has more lines than the one before. */
function containersOf({ block }: Line): Block[] {
  const found: Block[] = [];
  for (let size = 1; found.length < 4; size = block.end - block.start) {
    while (block.parent && block.end - block.start <= size) block = block.parent;
    found.push(block);
  }
  return found;
}

/** The line that is most likely the page's own title. */
export function findTitle({ lines, metadata: { title } }: PageLines): number {
  const rankOf = (line: Line): number => {
    const { tag } = line.block.box;
    if (!isHeading(tag)) return 0;
    const text = sampleOf(line);
    const agrees = title.includes(text) && text.length > title.length / 3;
    return (agrees ? 4 : 0) + (tag === 'h1' ? 3 : 0) + (agrees || tag === 'h1' ? Number(line.clutter === 0) * 2 : 0);
  };
  const ranks = lines.map(rankOf);
  const best = ranks.reduce((most, rank) => Math.max(most, rank), 1);
  return ranks.indexOf(best);
}

const namesIn = (box: Box): string[] => namesOf(box).match(/[a-z]{2,}/g) ?? [];

/** The words that the model has weights for: those of a block's classes, and the first ones of a line's text. */
export const blockWords = ({ box }: Block): string[] => namesIn(box);
export function lineWords(line: Line): string[] {
  const words =
    line.text
      .trimStart()
      .slice(0, SAMPLE)
      .toLowerCase()
      .match(/[a-zß-ɏͰ-ӿ]+|[©@|»→]/g) ?? [];
  return line.letters > 100 ? words : words.map((word) => `${word}!`);
}
const inlineBoxes = ({ pieces, block }: Line): Box[] =>
  pieces.length > 12 ? [] : pieces.map(([box]) => box).filter((box) => box !== block.box);
export const inlineWords = (line: Line): string[] => inlineBoxes(line).flatMap(namesIn);

export function leadsAway({ links }: Line, url: string): boolean {
  const host = /^(?:https?:)?\/\/(?:www\.)?([^/]+)/.exec(links[0]?.element.attribs.href ?? '')?.[1];
  return host !== undefined && !url.includes(host);
}

/** Most of a page's lines are the items of its menus. They are never content, so they get no figures. */
export const isMenuItem = ({ letters, linked, clutter }: Line): boolean =>
  letters < 25 && linked === letters && clutter === letters;

function textFigures(line: Line, sample: string, { url }: PageLines): number[] {
  const { letters, links } = line;
  let [digits, capitals, stops, spaces] = [0, 0, 0, 0];
  for (let at = 0; at < sample.length; at++) {
    const code = sample.charCodeAt(at);
    if (code === 32) spaces++;
    else if (code === 44 || code === 46) stops++;
    else if (code >= 48 && code <= 57) digits++;
    else if (code >= 65 && code <= 90) capitals++;
  }
  const end = line.text.trimEnd().slice(-4);
  const href = links[0]?.element.attribs.href ?? '';
  return [
    letters,
    spaces,
    stops,
    ...[digits, capitals].map((count) => share(count, sample.length)),
    ...[line.linked, line.bold, line.italic, line.clutter].map((count) => share(count, letters)),
    ...[/[.。]["”’)]?$/, /[?？]$/, /[!:]$/, /(?:…|\.\.\.)\]?$/].map((ending) => Number(ending.test(end))),
    Number(digits > 0 && PRICE.test(sample)),
    Number(digits > 3 && /\b(?:19|20)\d\d\b/.test(sample)),
    links.length,
    Number(href.startsWith('#')),
    Number(leadsAway(line, url)),
    href.length,
  ];
}

/** A row of figures for each line. */
export function describeLines(page: PageLines): number[][] {
  const { lines, metadata, description, url } = page;
  const samples = lines.map(sampleOf);
  const proseOf = ({ letters, linked, clutter }: Line): number =>
    letters - linked >= 45 && !clutter ? letters - linked : 0;
  const prose = rangeSums(lines.map(proseOf));
  const headings = rangeSums(lines.map(({ block }) => Number(isHeading(block.box.tag))));
  const lettersWithin = (name: string): number =>
    lines.reduce((sum, line) => sum + (isWithin(line, name) && line.clutter === 0 ? line.letters : 0), 0);
  const inStory = rangeSums(lines.map((line) => (isWithin(line, 'story') ? proseOf(line) : 0)));
  const allProse = prose(0, lines.length);
  const allLetters = lines.reduce((sum, { letters }) => sum + letters, 0);
  const paths = lines.map(({ block }) => block.path);
  const [kin, kinLetters, kinLinked] = [
    () => 1,
    (at: number) => lines[at]!.letters,
    (at: number) => lines[at]!.linked,
  ].map((figureOf) => sumsBy(paths, figureOf));
  const [copies, ownCopies] = [() => 1, (at: number) => Number(lines[at]!.clutter === 0)].map((figureOf) =>
    sumsBy(samples, figureOf),
  );
  const containers = lines.map(containersOf);
  const runProse = sumsBy(
    containers.map(([first]) => first),
    (at) => proseOf(lines[at]!),
  );
  const longestRun = lines.reduce((most, _, at) => Math.max(most, runProse(at)), 0);
  const core = lines.findIndex((_, at) => runProse(at) === longestRun);
  const title = findTitle(page);
  const ofPage = [
    ...[metadata.claimsStory, metadata.isThread, metadata.claimsProduct, metadata.claimsList, page.looksLikeManual].map(
      Number,
    ),
    allProse,
    share(allProse, allLetters),
    share(longestRun, allProse),
    share(lettersWithin('scope'), allLetters),
    share(lettersWithin('article'), allLetters),
    share(lettersWithin('story'), allProse),
    share(inStory(0, lines.length), allProse),
    samples.filter((sample, at) => lines[at]!.letters < 40 && lines[at]!.clutter === 0 && PRICE.test(sample)).length,
    new URL(url).pathname.length,
  ];

  /** How a line stands to another: the distance between them, and the smallest block that holds both. */
  function relation(at: number, other: number): number[] {
    if (other < 0) return [0, 0, -1, -1];
    let { block } = lines[at]!;
    while (other < block.start || other >= block.end) block = block.parent!;
    const between = prose(0, at) - prose(0, other);
    return [at - other, between, lines[other]!.block.depth - block.depth, share(block.end - block.start, lines.length)];
  }

  const ofBlocks = new Map<Block, number[]>();
  function blockFigures(block: Block): number[] {
    const { box, start, end, images } = block;
    if (!ofBlocks.has(block))
      ofBlocks.set(block, [
        box.letters,
        end - start,
        linkShare(box),
        share(prose(start, end), allProse),
        share(images, end - start),
        headings(start, end),
      ]);
    return ofBlocks.get(block)!;
  }

  const seen = new Set<string>();
  return lines.map((line, at) => {
    if (isMenuItem(line)) return [];
    const { block } = line;
    const sample = samples[at]!;
    const isRepeat = seen.has(sample);
    if (line.clutter === 0) seen.add(sample);
    const tag = TAG_NUMBERS.get(block.box.tag);
    return textFigures(line, sample, page).concat(
      TAG_GROUPS.map((_, group) => Number(group === tag)),
      SURROUNDINGS.map((_, bit) => (block.within >> bit) & 1),
      ofPage,
      relation(at, title),
      relation(at, core),
      ...containers[at]!.map(blockFigures),
      [
        block.images,
        block.depth - lines[core]!.block.depth,
        Number(isRepeat),
        copies!(at),
        ownCopies!(at),
        Number(sample.length > 20 && description.includes(sample.slice(0, 40))),
        kin!(at),
        share(kinLetters!(at), allLetters),
        share(kinLetters!(at), kin!(at)),
        share(kinLinked!(at), kinLetters!(at)),
        share(runProse(at), longestRun),
        share(at, lines.length),
        share(prose(0, at), allProse),
        inStory(0, at),
        inStory(at + 1, lines.length),
        prose(at - 3, at),
        prose(at + 1, at + 4),
        lines[at - 1]?.letters ?? 0,
        lines[at + 1]?.letters ?? 0,
      ],
    );
  });
}

export type Weights = ReadonlyMap<string, number>;

/** What the words of each line say for it, and those of its heading and of the classes around it. */
export function describeWords(lines: Line[], names: Weights, words: Weights): number[][] {
  const weigh = (list: string[], weights: Weights): number[] => list.map((word) => weights.get(word) ?? 0);
  const sum = (figures: number[]): number => figures.reduce((all, figure) => all + figure, 0);
  const least = (figures: number[]): number => figures.reduce((all, figure) => Math.min(all, figure), 0);
  const ofNames = new Map<string, number[]>();
  function weighNames(box: Box): number[] {
    let weights = ofNames.get(namesOf(box));
    if (!weights) ofNames.set(namesOf(box), (weights = weigh(namesIn(box), names)));
    return weights;
  }
  const ofBlocks = new Map<Block, number[]>();
  /** The weight of a block's own names, the sum of those above it with the nearer counting more, and the extremes. */
  function blockFigures(block: Block | undefined): number[] {
    if (!block) return [0, 0, 0, 0];
    if (ofBlocks.has(block)) return ofBlocks.get(block)!;
    const weights = block.box.tag === 'body' || block.box.tag === 'html' ? [] : weighNames(block.box);
    const own = sum(weights) / Math.sqrt(weights.length || 1);
    const [, near, lowest, highest] = blockFigures(block.parent);
    return ofBlocks
      .set(block, [own, own + 0.7 * near!, Math.min(lowest!, least(weights)), Math.max(highest!, own)])
      .get(block)!;
  }
  let [heading, headingAt] = [0, 0];
  return lines.map((line, at) => {
    if (isMenuItem(line)) return [];
    const weights = weigh(lineWords(line), words);
    const mean = share(sum(weights), weights.length);
    if (isHeading(line.block.box.tag)) [heading, headingAt] = [least(weights), at];
    return [
      mean,
      least(weights),
      heading,
      at - headingAt,
      least(inlineBoxes(line).map((box) => least(weighNames(box)))),
      ...blockFigures(line.block),
    ];
  });
}
