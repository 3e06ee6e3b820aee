/** How the text of a page differs between two runs. */
import { type ChangeObject, diffArrays, diffLines } from 'diff';
import type { RunOutcome } from '../../reader/url-history.ts';
import { readableOf } from '../../archive/outcome.ts';
import { verdictOf } from '../../archive/verdict.ts';
import { counted, minuteOf } from '../../wording.ts';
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

/** A number with its separators is one token, as a word is. Scripts without spaces go by character. */
const TOKENS =
  /\p{N}+(?:[.,:/'’\u00a0\u202f-]\p{N}+| \p{N}{3}(?!\p{N}))*|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}])+|[^]/gu;

/** Words that are replaced in a row are one replacement, with an arrow between the old and the new. */
function wordsChanged(from: string, to: string, timeout: number): Content {
  const parts: Part[] = diffArrays(from.match(TOKENS) ?? [], to.match(TOKENS) ?? [], { timeout })?.map((part) => ({
    ...part,
    value: part.value.join(''),
  })) ?? [
    { value: from, removed: true },
    { value: to, added: true },
  ];
  const pieces: Content[] = [];
  let [old, fresh] = ['', ''];
  function flush(): void {
    const arrow = old && fresh && !old.endsWith('\n') && soft(' → ');
    pieces.push(old && marked({ value: old, removed: true }), arrow, fresh && marked({ value: fresh, added: true }));
    old = fresh = '';
  }
  for (const [at, part] of parts.entries()) {
    const isBetween = part.value === ' ' && old !== '' && fresh !== '' && at < parts.length - 1;
    if (!part.added && !part.removed && !isBetween) {
      flush();
      pieces.push(marked(part));
      continue;
    }
    if (!part.added) old += part.value;
    if (!part.removed) fresh += part.value;
  }
  flush();
  return pieces;
}

/** Lines are compared first, and then the words of those that were replaced. */
export function differenceOf(from: string, to: string): Content {
  const until = Date.now() + LONGEST_COMPARISON;
  const left = (): number => Math.max(1, until - Date.now());
  const parts: Part[] = diffLines(from, to, { timeout: left() }) ?? [
    { value: from, removed: true },
    { value: to, added: true },
  ];
  return parts.map((part, at) => {
    const [before, next] = [parts[at - 1], parts[at + 1]];
    if (part.added && before?.removed) return false;
    if (part.removed && next?.added) return wordsChanged(part.value, next.value, left());
    return part.added || part.removed ? marked(part) : abridged(part.value);
  });
}

/** Whether the run got the page itself, and not an error or a refusal in its place. */
export const isGood = ({ outcome }: RunOutcome): boolean => verdictOf(outcome).result === 'stored';

function chooser({ served }: ServedContext, answered: RunOutcome[], older: RunOutcome, newer: RunOutcome): Content {
  const select = (name: string, label: string, chosen: RunOutcome): Content =>
    markup`<label><span>${label}</span><select id="${name}-run" name="${name}">${answered.map(
      (entry) =>
        markup`<option value="${entry.run}"${entry === chosen && markup` selected`}>Run ${entry.run}, ${minuteOf(entry.outcome.at)}${!isGood(entry) && ` (${verdictOf(entry.outcome).result})`}</option>`,
    )}</select></label>`;
  return markup`<form id="compare-form" class="field" action="${served.path}#difference"><input type="hidden" name="url" value="${served.parameters.url}">${select('with', 'From', older)}${select('compare', 'To', newer)}<button>Compare</button></form>`;
}

/** `answered` are the runs that can be chosen. */
export async function differenceSection(
  context: ServedContext,
  answered: RunOutcome[],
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
    if (pages[0]!.body.equals(pages[1]!.body) && pages.every(({ size }) => size <= LONGEST_SOURCE))
      return markup`<p class="soft">The page is the same in both.</p>`;
    if (pages.some(({ size, text }) => size > LONGEST_SOURCE || text.includes('\0')))
      return markup`<p class="soft">The two bodies differ, but not in any text that can be compared here.</p>`;
    const [before, after] = pages.map(({ text }) => text.replaceAll('\r', '').replaceAll('><', '>\n<'));
    return markup`<p class="soft">The main text is the same, so this compares the source.</p><pre>${differenceOf(before!, after!)}</pre>`;
  }
  const body = await context.served.slowly(`difference ${context.run.job} ${JSON.stringify(captures)}`, '', compare);
  const about = markup`From <del>run ${older.run}</del> to <ins>run ${newer.run}</ins>`;
  return section('difference', 'Difference', about, [
    chooser(context, answered, older, newer),
    body ?? soft('Comparing…'),
  ]);
}
