/** Says how likely each line is to be part of the main content. `bench/markdown/train` makes the model. */
import { describeLines, describeWords, isMenuItem, type PageLines } from './features.ts';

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

function predictorOf({ roots, nodes }: Trees): (row: Float64Array) => number {
  const [places, values] = [Int32Array.from(nodes), Float64Array.from(nodes)];
  return (row) => {
    let odds = 0;
    for (let at of roots) {
      while (places[at]! >= 0) at = row[places[at]!]! <= values[at + 1]! ? at + 3 : places[at + 2]!;
      odds += values[at + 1]!;
    }
    return logistic(odds);
  };
}

export function scorerOf({ names, words, trees }: Model): (page: PageLines) => number[] {
  const [nameWeights, wordWeights] = [new Map(Object.entries(names)), new Map(Object.entries(words))];
  const predict = predictorOf(trees);
  return (page) => {
    const ofWords = describeWords(page.lines, nameWeights, wordWeights);
    let row: Float64Array | undefined;
    return describeLines(page).map((figures, at) => {
      if (isMenuItem(page.lines[at]!)) return 0;
      row ??= new Float64Array(figures.length + ofWords[at]!.length);
      row.set(figures);
      row.set(ofWords[at]!, figures.length);
      return predict(row);
    });
  };
}
