/** Weights for words: by how much the lines that have one are kept more often than other lines of their shape. */
import { blockWords, inlineWords, lineWords } from '../../../lib/markdown/content/features.ts';
import type { Block, Line } from '../../../lib/markdown/content/lines.ts';
import { siteNumber } from '../page-sets.ts';
import type { Example } from './examples.ts';

/** A word on fewer sites would be a rule for those sites. */
const FEWEST_SITES = 10;
/** As if so many more sites had the word, to no effect. */
const DOUBT = 5;
const LEAST_WEIGHT = 0.03;

class Mean {
  sum = 0;
  weight = 0;
  get value(): number {
    return this.sum / this.weight;
  }
}

function addTo<Key>(means: Map<Key, Mean>, key: Key, value: number, weight: number): void {
  const mean = means.get(key) ?? means.set(key, new Mean()).get(key)!;
  mean.sum += value * weight;
  mean.weight += weight;
}

const shapeOf = ({ letters, linked, clutter }: Line): string =>
  [letters > 25, letters > 100, linked > letters / 2, clutter > 0].join();

function namesAround(line: Line): string[] {
  const names = inlineWords(line);
  for (let block: Block | undefined = line.block; block && block.box.tag !== 'body'; block = block.parent)
    names.push(...blockWords(block));
  return names;
}

function weigh(examples: Example[], wordsOf: (line: Line) => string[]): Map<string, number> {
  const labelled = examples.flatMap(({ lines, labels, weights, url }) => {
    const site = siteNumber(url);
    return lines.flatMap((line, at) => (weights[at] ? { line, label: labels[at]!, weight: weights[at], site } : []));
  });
  const usual = new Map<string, Mean>();
  for (const { line, label, weight } of labelled) addTo(usual, shapeOf(line), label, weight);
  const byWord = new Map<string, Map<number, Mean>>();
  for (const { line, label, weight, site } of labelled) {
    const surprise = label - usual.get(shapeOf(line))!.value;
    for (const word of new Set(wordsOf(line)))
      addTo(byWord.get(word) ?? byWord.set(word, new Map()).get(word)!, site, surprise, weight);
  }
  const weights = [...byWord].flatMap(([word, sites]): [string, number][] => {
    const weight = [...sites.values()].reduce((sum, { value }) => sum + value, 0) / (sites.size + DOUBT);
    return sites.size >= FEWEST_SITES && Math.abs(weight) >= LEAST_WEIGHT ? [[word, Number(weight.toFixed(2))]] : [];
  });
  return new Map(weights.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const learnVocabulary = (examples: Example[]): Record<'names' | 'words', Map<string, number>> => ({
  names: weigh(examples, namesAround),
  words: weigh(examples, lineWords),
});
