/** How the text of a page differs between two runs. */
import { type ChangeObject, diffLines, diffWordsWithSpace } from 'diff';
import type { RunOutcome } from '../../reader/url-history.ts';
import { readableOf } from '../../archive/outcome.ts';
import { counted } from '../../wording.ts';
import { section, soft } from '../html/elements.ts';
import { clipped, type Content, markup } from '../html/markup.ts';
import { readStored } from '../stored/content.ts';
import type { ServedContext } from './context.ts';
import { markdownOf } from './stored.ts';

const LONGEST_COMPARISON = 500;
const LINES_AROUND = 3;
const LONGEST_PASSAGE = 20_000;
const LONGEST_SOURCE = 500_000;

type Part = Pick<ChangeObject<string>, 'value'> & Partial<ChangeObject<string>>;

function marked({ value, added, removed }: Part): Content {
  const text = clipped(value, LONGEST_PASSAGE);
  return added ? markup`<ins>${text}</ins>` : removed ? markup`<del>${text}</del>` : text;
}

function abridged(text: string): Content {
  const lines = text.split(/(?<=\n)/).map((line) => clipped(line, 1000));
  const hidden = lines.length - 2 * LINES_AROUND;
  return hidden < 2
    ? lines
    : [lines.slice(0, LINES_AROUND), soft(`⋯ ${counted(hidden, 'line')} unchanged\n`), lines.slice(-LINES_AROUND)];
}

/** Lines are compared first, and then the words of those that were replaced. */
function differenceOf(from: string, to: string): Content {
  const until = Date.now() + LONGEST_COMPARISON;
  const limit = (): { timeout: number } => ({ timeout: Math.max(1, until - Date.now()) });
  const parts: Part[] = diffLines(from, to, limit()) ?? [
    { value: from, removed: true },
    { value: to, added: true },
  ];
  return parts.map((part, at) => {
    const [before, next] = [parts[at - 1], parts[at + 1]];
    if (part.added && before?.removed) return false;
    if (part.removed && next?.added)
      return (diffWordsWithSpace(part.value, next.value, limit()) ?? [part, next]).map(marked);
    return part.added || part.removed ? marked(part) : abridged(part.value);
  });
}

export async function differenceSection(
  context: ServedContext,
  newer: RunOutcome,
  older: RunOutcome,
): Promise<Content> {
  const captures = [older, newer].map(({ outcome }) => readableOf(outcome.answer!));
  async function compare(): Promise<Content> {
    const [from, to] = await Promise.all(
      captures.map(async (capture) => (await markdownOf(context, capture)).markdown),
    );
    if (from !== to) return markup`<pre>${differenceOf(`${from}\n`, `${to}\n`)}</pre>`;
    const pages = await Promise.all(captures.map(async (capture) => (await readStored(context, capture)).page));
    if (pages.some(({ size, text }) => size > LONGEST_SOURCE || text.includes('\0')))
      return markup`<p class="soft">The two bodies differ, but not in any text that can be compared here.</p>`;
    const [before, after] = pages.map(({ text }) => text.replaceAll('\r', '').replaceAll('><', '>\n<'));
    return markup`<p class="soft">The main text is the same, so this compares the source.</p><pre>${differenceOf(before!, after!)}</pre>`;
  }
  const body = await context.served.slowly(`difference ${context.run.job} ${JSON.stringify(captures)}`, '', compare);
  const about = markup`From <del>run ${older.run}</del> to <ins>run ${newer.run}</ins>`;
  return section('difference', 'Difference', about, body ?? soft('Comparing…'));
}
