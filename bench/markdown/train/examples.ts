/** A labelled page's lines, each with how far it belongs to the main text and how much that matters. */
import { parseHtml } from '../../../lib/document/tree.ts';
import { collapse } from '../../../lib/document/visible-text.ts';
import { visibleBoxes } from '../../../lib/markdown/article.ts';
import type { PageLines } from '../../../lib/markdown/content/features.ts';
import type { Line } from '../../../lib/markdown/content/lines.ts';
import { describePage } from '../../../lib/markdown/content/main.ts';
import { indexPage } from '../../../lib/markdown/elements.ts';
import { readMetadata } from '../../../lib/markdown/metadata.ts';
import type { LabelledPage } from '../page-sets.ts';
import { mean, runsOf, wordsIn } from '../scoring.ts';

export interface Example extends PageLines {
  labels: number[];
  weights: number[];
}

type Labels = Pick<Example, 'labels' | 'weights'>;

const RUN = 4;
const PASSAGE_WEIGHT = 0.25;

const wordsOf = (text: string): string[] => wordsIn(text.toLowerCase());
function tally(items: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/**
 * A word belongs if it is in a run of words, or on a line, that the label has. Where the page has that more often
 * than the label does, each copy belongs only in part.
 */
function byText(lines: Line[], text: string): Labels | undefined {
  const words = lines.map((line) => wordsOf(line.text));
  const wanted = wordsOf(text);
  function sharesOf(own: string[], ofLabel: string[], isClutter: boolean[]): number[] {
    const [inLabel, inPage, outsideClutter] = [ofLabel, own, own.filter((_, at) => !isClutter[at])].map(tally);
    return own.map((item, at) => {
      const [copies, likely] = [inLabel!.get(item) ?? 0, outsideClutter!.get(item) ?? 0];
      return Math.min(
        1,
        isClutter[at] ? Math.max(0, copies - likely) / (inPage!.get(item)! - likely) : copies / likely,
      );
    });
  }
  const inClutter = lines.map(({ clutter }) => clutter > 0);
  const ofRuns = sharesOf(
    runsOf(words.flat(), RUN),
    runsOf(wanted, RUN),
    words.flatMap((own, at) => own.map(() => inClutter[at]!)),
  );
  const ofLines = sharesOf(
    words.map((own) => own.join(' ')),
    text.split(/\n| \| /).map((line) => wordsOf(line).join(' ')),
    inClutter,
  );
  let place = 0;
  const labels = words.map((own, at) => {
    const shares = own.map(() => Math.max(0, ...ofRuns.slice(Math.max(0, ++place - RUN), place)));
    return own.length === 0 ? 0 : Math.max(ofLines[at]!, mean(shares));
  });
  const found = labels.reduce((sum, label, at) => sum + label * words[at]!.length, 0);
  // The label's text is not on the page.
  if (found <= wanted.length * 0.4) return undefined;
  return { labels, weights: words.map(({ length }) => Math.min(0.3, (3 * length) / (found + 100))) };
}

function byPassages(lines: Line[], page: LabelledPage): Labels {
  const bare = (text: string): string => collapse(text).replaceAll(' ', '');
  const texts = lines.map(({ text }) => bare(text));
  const [labels, weights] = [lines.map(() => 0), lines.map(() => 0)];
  for (const [label, passages] of [page.without!, page.with!].entries()) {
    for (const passage of passages.map(bare)) {
      const places = [...texts.keys()].filter((at) => texts[at]!.includes(passage));
      if (label === 1 && places.length > 1) continue;
      for (const at of places) [labels[at], weights[at]] = [label, PASSAGE_WEIGHT / places.length];
    }
  }
  return { labels, weights };
}

export function exampleOf(page: LabelledPage): Example {
  const nodes = parseHtml(page.html()).root()[0]!.children;
  const index = indexPage(nodes);
  const boxes = visibleBoxes(nodes, index);
  const described = describePage(boxes, index, readMetadata(index, boxes, page.url), page.url);
  const none = described.lines.map(() => 0);
  const labelled = page.with ? byPassages(described.lines, page) : byText(described.lines, page.text ?? '');
  return { ...described, ...(labelled ?? { labels: none, weights: none }) };
}
