/** The `table` extractor: a record a row, with the column heads as its fields. */
import type { CheerioAPI } from 'cheerio';
import { groupBy } from '../../collections.ts';
import { collapse } from '../../document/visible-text.ts';
import type { ConfigOf } from '../../job/record-schema.ts';
import type { Extracted, Fields } from '../records.ts';
import { type Elements, fieldsIn, selectorContext, textIn } from './selectors.ts';

type Tag = Extract<Elements[number], { attribs: unknown }>;

interface Cell {
  element: Tag;
  text: string;
}

/** A cell stands in every place that it spans. */
interface Row {
  cells: (Cell | undefined)[];
  isInHead: boolean;
}

const MAX_PLACES = 1_000_000;
/** As in browsers. */
const MAX_COLSPAN = 1000;

const isTag = (node: Elements[number]): node is Tag => 'attribs' in node;

/** Old pages wrap rows and cells in forms and fonts. */
const partsOf = (parent: Tag, names: string[]): Tag[] =>
  parent.children
    .filter(isTag)
    .flatMap((child) => (names.includes(child.name) ? [child] : child.name === 'table' ? [] : partsOf(child, names)));

/** Footers are left out, since they hold totals or the heads again. */
function rowsOf(table: Tag, budget: { places: number }): Row[] {
  const groups = [...groupBy(partsOf(table, ['tr']), ({ parent }) => parent as Tag)];
  return groups.flatMap(([{ name }, lines]) => {
    if (name === 'tfoot') return [];
    const rows = lines.map((): Row => ({ cells: [], isInHead: name === 'thead' }));
    for (const [top, line] of lines.entries()) {
      let left = 0;
      for (const element of partsOf(line, ['th', 'td'])) {
        while (rows[top]!.cells[left]) left++;
        const [colspan, rowspan] = ['colspan', 'rowspan'].map((span) => parseInt(element.attribs[span] ?? '', 10));
        const width = Math.min(colspan! > 0 ? colspan! : 1, MAX_COLSPAN);
        const spanned = rows.slice(top, rowspan === 0 ? undefined : top + (rowspan! > 0 ? rowspan! : 1));
        budget.places -= width * spanned.length;
        if (budget.places < 0) throw new Error(`the page's tables have more than ${MAX_PLACES} cells`);
        const cell = { element, text: collapse(textIn(element)).trim() };
        for (const { cells } of spanned) for (let at = left; at < left + width; at++) cells[at] ??= cell;
      }
    }
    return rows;
  });
}

const filled = ({ cells }: Row): Cell[] => [...new Set(cells)].filter((cell): cell is Cell => Boolean(cell?.text));
const textsOf = ({ cells }: Row): string => Array.from(cells, (cell) => cell?.text).join('\n');

const isBold = ({ element, text }: Cell): boolean =>
  partsOf(element, ['b', 'strong']).some((bold) => collapse(textIn(bold)).trim() === text);

/** A row label with an empty cell beside it is no head, but the corner above the labels is often an empty `td`. */
const hasOnlyHeads = (row: Row): boolean =>
  row.cells.every((cell, at) => cell?.element.name === 'th' || (at === 0 && !cell?.text));

/** A title, a section's name or "No results", across the whole table. */
const isBanner = ({ cells }: Row, width: number): boolean => width > 1 && cells.length > 1 && new Set(cells).size === 1;

function headRowsOf(rows: Row[]): Row[] {
  const stated = rows.filter(({ isInHead }) => isInHead);
  if (stated.length > 0) return stated;
  const end = rows.findIndex((row) => !hasOnlyHeads(row));
  // Where all cells are `th`, the data is in them too.
  if (end !== 0) return rows.slice(0, end < 0 ? 1 : end);
  const [first, second] = rows
    .slice(0, 2)
    .map((row) => filled(row).every((cell) => cell.element.name === 'th' || isBold(cell)));
  const isLabelled = filled(rows[0]!).length === 1 && rows[0]!.cells[0]?.text;
  return first && !second && !isLabelled ? rows.slice(0, 1) : [];
}

/** Heads above one another are joined. A missing one is `column3`, and a repeated one `Price 2`. */
function namesOf(heads: Row[], width: number): string[] {
  const names = new Set<string>();
  for (let at = 0; at < width; at++) {
    const texts = new Set(heads.map(({ cells }) => cells[at]?.text).filter(Boolean));
    const head = [...texts].join(' ') || `column${at + 1}`;
    let name = head;
    for (let count = 2; names.has(name); count++) name = `${head} ${count}`;
    names.add(name);
  }
  return [...names];
}

/** Each row's cells by the names of their columns. */
function dataOf(all: Row[]): Map<string, Cell>[] {
  const width = all.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const rows = all.filter((row) => filled(row).length > 0 && !isBanner(row, width));
  const heads = rows.length > 0 ? headRowsOf(rows) : [];
  const [names, repeated] = [namesOf(heads, width), new Set(heads.map(textsOf))];
  return rows
    .filter((row) => !repeated.has(textsOf(row)))
    .map(({ cells }) => new Map(cells.flatMap((cell, at) => (cell ? [[names[at]!, cell]] : []))));
}

function tablesIn($: CheerioAPI, selector: string | undefined): Tag[] {
  const scope: Elements = selector ? $(selector) : $.root();
  const holdsData = (table: Elements): boolean =>
    !table.is('[role=presentation], [role=none]') &&
    (table.children().children().children('th').length > 0 ||
      (table.find('table').length === 0 && table.find('td + td, th + td').length > 0));
  const inside = scope
    .not('table')
    .find('table')
    .filter((_, table) => holdsData($(table)));
  return scope.filter('table').add(inside).toArray().filter(isTag);
}

export function tableRecords($: CheerioAPI, url: string, config: ConfigOf<'table'>): Extracted[] {
  const [context, budget] = [selectorContext($, url), { places: MAX_PLACES }];

  function fieldsOf(row: Map<string, Cell>): Fields {
    if (!config.fields) return Object.fromEntries([...row].flatMap(([name, { text }]) => (text ? [[name, text]] : [])));
    const cells = new Map([...row].map(([name, cell]) => [name.toLowerCase(), cell]));
    const entries = Object.entries(config.fields).flatMap(([name, rule]) => {
      const cell = row.get(rule.column) ?? cells.get(rule.column.toLowerCase());
      // A cell is never a link itself.
      const selector = rule.selector ?? (rule.as === 'url' && !rule.attribute ? 'a[href], img' : undefined);
      return Object.entries((cell && fieldsIn($(cell.element), { [name]: { ...rule, selector } }, context)) ?? {});
    });
    return Object.fromEntries(entries);
  }

  return tablesIn($, config.selector)
    .flatMap((table) => dataOf(rowsOf(table, budget)).map(fieldsOf))
    .filter((fields) => Object.keys(fields).length > 0)
    .map((fields) => ({ type: config.name ?? config.type, fields }));
}
