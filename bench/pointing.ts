/** Scores the proposed lists: `npx tsx bench/pointing.ts --data DIR [--held-back] [--each]`. docs/pointing.md has the method. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parseHtml } from '../lib/document/tree.ts';
import { selectRecords } from '../lib/pipeline/extractors/selectors.ts';
import { textOf } from '../lib/pipeline/pointing/elements.ts';
import { proposeLists, withList } from '../lib/pipeline/pointing/lists.ts';
import { noPicks } from '../lib/pipeline/pointing/picks.ts';
import { type LabelledPage, PAGE_SETS, siteNumber } from './markdown/page-sets.ts';

const { values } = parseArgs({
  options: { data: { type: 'string' }, 'held-back': { type: 'boolean' }, each: { type: 'boolean' } },
});
if (!values.data) throw new Error('Name the folder that has wcxb/ with --data.');

const plain = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');

function judge({ html, url, text = '' }: LabelledPage) {
  const $ = parseHtml(html());
  const label = plain(text);
  const lines = text
    .split('\n')
    .map(plain)
    .filter((line) => line.length > 10);
  const shown = plain(textOf($('body')[0]!));
  const onPage = lines.filter((line) => shown.includes(line));
  const lists = proposeLists($).proposals.map(({ each }) => {
    const picks = withList($, url, noPicks(), each);
    const fields = Object.fromEntries(picks.columns.map(({ name, rule }) => [name, rule]));
    const titles = selectRecords($, url, { each, fields }).map(({ title }) => (typeof title === 'string' ? title : ''));
    const named = new Set(titles.map(plain).filter((title) => title.length > 3 && label.includes(title)));
    const covered = plain($.root().find(each).toArray().map(textOf).join(' '));
    const coverage = onPage.filter((line) => covered.includes(line)).length / onPage.length;
    const isRight = named.size >= 3 && (named.size >= titles.length / 2 || coverage >= 0.5);
    return { picks, titles, named: named.size, coverage, isRight };
  });
  return lists;
}

const pages = PAGE_SETS.wcxb
  .read(join(values.data, 'wcxb'))
  .filter(
    ({ type, url }) =>
      ['listing', 'collection'].includes(type!) && (siteNumber(url) % 2 === 0) === Boolean(values['held-back']),
  );
const totals = {
  pages: pages.length,
  'first is right': 0,
  'one is right': 0,
};
for (const page of pages) {
  const lists = judge(page);
  const isRight = lists[0]?.isRight ?? false;
  totals['first is right'] += Number(isRight);
  totals['one is right'] += Number(lists.some((list) => list.isRight));
  if (values.each) console.log(JSON.stringify({ id: page.id, url: page.url, label: page.text, lists }));
}
console.log(totals);
