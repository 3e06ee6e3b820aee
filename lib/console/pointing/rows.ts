/** The preview: a list's rows, or what is watched. */
import type { Picking } from '../../operations/pointing/picking.ts';
import type { Preview } from '../../operations/pointing/preview.ts';
import { counted, figure } from '../../wording.ts';
import { facts, note, readableUrl, section, shortUrl, soft, table } from '../html/elements.ts';
import { clipped, type Content, type Html, markup } from '../html/markup.ts';
import { textOf } from '../settings/field.ts';
import { inPageWords } from '../views/page-words.ts';

const MOST_ROWS_A_PAGE = 100;

const problemNotes = ({ problems }: Preview): Content =>
  problems.map(({ url, problem }) => note('warn', `${shortUrl(url)}: ${inPageWords(problem)}.`));

function listNotes({ picks }: Picking, { pages, goesOn, wanted, problems }: Preview): Content {
  const empty = pages.flatMap(({ url, rows }, at) =>
    rows === 0 ? note('warn', `Page ${at + 1}, ${shortUrl(url)}, gives no new rows.`) : [],
  );
  if (wanted) return [empty, note('quiet', `Trying ${shortUrl(wanted)}…`)];
  if (!picks.paging || pages.length === 0 || (problems.length > 0 && goesOn)) return empty;
  const counts = pages.map(({ rows }) => figure(rows)).join(', ');
  const end = goesOn
    ? 'The list goes on, and a run follows it to its end.'
    : `No link leads on from page ${pages.length}, so the list ends there.`;
  return [empty, note(empty.length > 0 ? 'quiet' : 'good', `Rows on each page: ${counts}. ${end}`)];
}

function listSection(picking: Picking, preview: Preview): Html {
  const { columns, details, link } = picking.picks;
  const { rows, pages } = preview;
  const all = [...columns, ...(link ? details : [])];
  const shown = pages.flatMap((_, at) => rows.filter(({ page }) => page === at + 1).slice(0, MOST_ROWS_A_PAGE));
  const lines = shown.map(({ fields, page, isPartial }, at) => ({
    key: String(at),
    cells: [
      ...all.map((column) => {
        if (!Object.hasOwn(fields, column.name)) return isPartial && details.includes(column) && soft('In the run');
        const text = textOf(fields[column.name]);
        return clipped(column.rule.as === 'url' ? readableUrl(text) : text);
      }),
      page,
    ],
  }));
  const heads = all.map(({ name, rule: { as } }) => (as === 'price' || as === 'number' ? `#${name}` : ` ${name}`));
  const about = `${counted(rows.length, 'row')} on ${counted(pages.length, 'page')}${shown.length < rows.length ? `, of which ${figure(shown.length)} are shown` : ''}`;
  return section('rows', 'Rows', pages.length > 0 && about, [
    markup`<ul id="trial" class="notes" aria-live="polite">${[problemNotes(preview), listNotes(picking, preview)]}</ul>`,
    lines.length > 0
      ? markup`<div id="row-list" role="region" aria-label="Rows" tabindex="0">${table('rows', [...heads, '#On page'], lines)}</div>`
      : markup`<p class="soft">The rows show here as you pick columns.</p>`,
  ]);
}

function watchSection({ picks }: Picking, preview: Preview): Html {
  const { rows, differences, wanted } = preview;
  const notes = [
    problemNotes(preview),
    wanted && note('quiet', 'Taking a second look, for parts that change by themselves…'),
    differences?.length === 0 && note('good', 'A second look, moments later, found no change.'),
    differences?.map(({ from, to }) =>
      note(
        'warn',
        markup`This changed within moments, so each run would alert you. Ignore the part that changes, or watch a smaller one.\n<del>${clipped(textOf(from), 300)}</del> → <ins>${clipped(textOf(to), 300)}</ins>`,
      ),
    ),
  ];
  const values = picks.regions.map(({ name }): [string, Content] => [
    name,
    clipped(textOf(rows[0]?.fields[name]), 1000),
  ]);
  return section('rows', 'What is watched', '', [
    markup`<ul id="trial" class="notes" aria-live="polite">${notes}</ul>`,
    values.length > 0
      ? facts(values)
      : markup`<p class="soft">Any change to the page’s text counts${picks.ignored.length > 0 && ', but for the ignored parts'}.</p>`,
  ]);
}

export const previewSection = (picking: Picking, preview: Preview): Html =>
  (picking.mode === 'list' ? listSection : watchSection)(picking, preview);
