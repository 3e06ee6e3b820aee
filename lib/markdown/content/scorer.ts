/** Says how likely each line is to be part of the main content. `bench/markdown/train` makes the model. */
import { describeLines, describeWords, type PageLines } from './features.ts';

/**
 * Boosted decision trees, as their nodes one after another. A node that asks is a figure's place in the row, the
 * largest value that goes on to the next node, and where larger ones go. A leaf is -1 and what it adds to the log-odds.
 */
export interface Trees {
  roots: number[];
  nodes: number[];
}

export interface Model {
  names: Record<string, number>;
  words: Record<string, number>;
  trees: Trees;
}

export const logistic = (odds: number): number => 1 / (1 + Math.exp(-odds));

export function predict({ roots, nodes }: Trees, row: ArrayLike<number>): number {
  let odds = 0;
  for (let at of roots) {
    while (nodes[at]! >= 0) at = row[nodes[at]!]! <= nodes[at + 1]! ? at + 3 : nodes[at + 2]!;
    odds += nodes[at + 1]!;
  }
  return logistic(odds);
}

export function scorerOf({ names, words, trees }: Model): (page: PageLines) => number[] {
  const [nameWeights, wordWeights] = [new Map(Object.entries(names)), new Map(Object.entries(words))];
  return (page) => {
    const ofWords = describeWords(page.lines, nameWeights, wordWeights);
    return describeLines(page).map((row, at) => predict(trees, row.concat(ofWords[at]!)));
  };
}
