/** Trains the scorer of lines: `node --max-old-space-size=8000 --import tsx bench/markdown/train/main.ts DIR`. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeLines, describeWords, isMenuItem } from '../../../lib/markdown/content/features.ts';
import type { Model } from '../../../lib/markdown/content/scorer.ts';
import { PAGE_SETS, siteNumber } from '../page-sets.ts';
import { boost, type Sample } from './boosting.ts';
import { type Example, exampleOf } from './examples.ts';
import { learnVocabulary } from './vocabulary.ts';

const CREDIT =
  "Trained on pages labelled for WCXB (Murrough Foley, CC BY 4.0), for Trafilatura's evaluation (Adrien Barbaresi " +
  "and contributors, Apache 2.0) and for Zyte's article benchmark (MIT).";
const FOLDS = 4;
/** The smallest set counts double. */
const SET_WEIGHTS: Record<string, number> = { articles: 2 };
/** Many lines are plain clutter, and one of them stands for so many. */
const THINNING = 3;

const examples = Object.entries(PAGE_SETS).flatMap(([name, set]) =>
  set
    .read(join(process.argv[2]!, name))
    .filter(({ isHeldBack }) => !isHeldBack)
    .map((page) => ({ ...exampleOf(page), setWeight: SET_WEIGHTS[name] ?? 1, mayThin: !page.with })),
);
const foldOf = ({ url }: Example): number => (siteNumber(url) >>> 4) % FOLDS;

/** The trees must learn what the words say on sites that had no part in weighing them. */
function samplesOf(fold: number): Sample[] {
  const { names, words } = learnVocabulary(examples.filter((example) => foldOf(example) !== fold));
  return examples
    .filter((example) => foldOf(example) === fold)
    .flatMap((example) => {
      const { lines, labels, weights, setWeight, mayThin } = example;
      const ofWords = describeWords(lines, names, words);
      return describeLines(example).flatMap((row, at) => {
        const step = mayThin && lines[at]!.clutter > 0 && labels[at] === 0 ? THINNING : 1;
        const weight = weights[at]! * setWeight * step;
        return weight > 0 && !isMenuItem(lines[at]!) && at % step === 0
          ? { row: row.concat(ofWords[at]!), label: labels[at]!, weight }
          : [];
      });
    });
}

const trees = boost([...Array(FOLDS).keys()].flatMap(samplesOf));
const { names, words } = learnVocabulary(examples);
const model: Model = { names: Object.fromEntries(names), words: Object.fromEntries(words), trees };
const file = join(import.meta.dirname, '../../../lib/markdown/content/model.json');
writeFileSync(file, `${JSON.stringify({ credit: CREDIT, ...model })}\n`);
