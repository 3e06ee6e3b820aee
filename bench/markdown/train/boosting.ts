/** Gradient boosting for the logistic loss, over figures that are first sorted into bins. */
import { logistic, type Trees } from '../../../lib/markdown/content/scorer.ts';

export interface Sample {
  row: number[];
  /** From 0 to 1. */
  label: number;
  weight: number;
}

const SETTINGS = { trees: 130, depth: 6, rate: 0.09, shrinkage: 1.5, leastWeight: 0.6, figureShare: 0.2 };
const BINS = 32;

const rounded = (figure: number): number => Number(figure.toPrecision(3));

/** The upper edges of each figure's bins, and the bin of each sample. */
function binned(samples: Sample[]): { edges: number[]; bins: Uint8Array }[] {
  const some = samples.filter((_, at) => at % 7 === 0);
  const figures = samples[0]!.row.map((_, figure) => {
    const sorted = some.map(({ row }) => row[figure]!).sort((a, b) => a - b);
    const quantiles = Array.from(
      { length: BINS - 1 },
      (_, at) => sorted[Math.floor((at * sorted.length) / (BINS - 1))]!,
    );
    return { edges: [...new Set(quantiles.map(rounded))], bins: new Uint8Array(samples.length) };
  });
  for (const [at, { row }] of samples.entries()) {
    for (const [figure, { edges, bins }] of figures.entries())
      bins[at] = edges.findLastIndex((edge) => row[figure]! > edge) + 1;
  }
  return figures;
}

function sumOver(members: Uint32Array, values: Float64Array): number {
  let sum = 0;
  for (let n = 0; n < members.length; n++) sum += values[members[n]!]!;
  return sum;
}

/** Moves the members whose bins are at most `bin` to the front, and returns how many they are. */
function partition(members: Uint32Array, bins: Uint8Array, bin: number): number {
  let low = 0;
  for (let n = 0; n < members.length; n++) {
    const at = members[n]!;
    if (bins[at]! > bin) continue;
    members[n] = members[low]!;
    members[low++] = at;
  }
  return low;
}

export function boost(samples: Sample[]): Trees {
  const { trees, depth, rate, shrinkage, leastWeight, figureShare } = SETTINGS;
  const figures = binned(samples);
  const column = (): Float64Array => new Float64Array(samples.length);
  const [odds, slopes, curves] = [column(), column(), column()];
  const [roots, nodes]: [number[], number[]] = [[], []];
  const worth = (slope: number, curve: number): number => slope ** 2 / (curve + shrinkage);
  const sums = new Float64Array(2 * BINS);
  let seed = 1;
  const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;

  function bestSplit(members: Uint32Array, slope: number, curve: number): { figure: number; bin: number } | undefined {
    let [best, mostGain]: [ReturnType<typeof bestSplit>, number] = [undefined, worth(slope, curve) + 0.02];
    for (const [figure, { edges, bins }] of figures.entries()) {
      if (random() > figureShare) continue;
      sums.fill(0);
      for (let n = 0; n < members.length; n++) {
        const at = members[n]!;
        sums[2 * bins[at]!]! += slopes[at]!;
        sums[2 * bins[at]! + 1]! += curves[at]!;
      }
      for (let bin = 0, lowSlope = 0, lowCurve = 0; bin < edges.length; bin++) {
        lowSlope += sums[2 * bin]!;
        lowCurve += sums[2 * bin + 1]!;
        const gain = worth(lowSlope, lowCurve) + worth(slope - lowSlope, curve - lowCurve);
        if (gain > mostGain && Math.min(lowCurve, curve - lowCurve) > leastWeight)
          [best, mostGain] = [{ figure, bin }, gain];
      }
    }
    return best;
  }

  function grow(members: Uint32Array, levels: number): void {
    const [slope, curve] = [sumOver(members, slopes), sumOver(members, curves)];
    const split = levels > 0 && bestSplit(members, slope, curve);
    if (!split) {
      const step = Number(((rate * slope) / (curve + shrinkage)).toFixed(3));
      for (const at of members) odds[at]! += step;
      return void nodes.push(-1, step);
    }
    const { edges, bins } = figures[split.figure]!;
    const jump = nodes.push(split.figure, edges[split.bin]!, 0) - 1;
    const low = partition(members, bins, split.bin);
    grow(members.subarray(0, low), levels - 1);
    nodes[jump] = nodes.length;
    grow(members.subarray(low), levels - 1);
  }

  const all = new Uint32Array(samples.length);
  while (roots.length < trees) {
    for (const [at, { label, weight }] of samples.entries()) {
      const score = logistic(odds[at]!);
      slopes[at] = weight * (label - score);
      curves[at] = weight * score * (1 - score);
    }
    roots.push(nodes.length);
    for (let at = 0; at < all.length; at++) all[at] = at;
    grow(all, depth);
  }
  return { roots, nodes };
}
