/** The list of what has been picked, beside the frame. */
import type { Preview } from '../../operations/pointing/preview.ts';
import type { Column, ColumnKind } from '../../pipeline/pointing/picks.ts';
import { counted, figure } from '../../wording.ts';
import { idOf } from '../html/elements.ts';
import { clipped, type Content, type Html, markup } from '../html/markup.ts';
import { textOf } from '../settings/field.ts';
import type { Sitting } from './sittings.ts';

const TYPES = { text: 'Text', number: 'Number', price: 'Price', date: 'Date', url: 'Address' };

/** It stays the same while the column is renamed or made wider, and with it the focus. */
export const columnId = (kind: ColumnKind, { name, rule, firstAs }: Column): string =>
  idOf(kind, firstAs ?? JSON.stringify([name, rule]));

export const form = ({ id }: Sitting, name: string, body: Content, kind = ''): Html =>
  markup`<form id="${name}" class="control quiet ${kind}" method="post" action="/do/pick" autocomplete="off"><input type="hidden" name="sitting" value="${id}">${body}</form>`;

/** `step` is the name of a step, and after a colon what it is done with. */
export const button = (step: string, label: Content, { isOn, name }: { isOn?: boolean; name?: string } = {}): Html =>
  markup`<button id="${idOf(step)}" name="step" value="${step}"${isOn !== undefined && markup` aria-pressed="${String(isOn)}"`}${name && markup` aria-label="${name}"`}>${label}</button>`;

function filling({ name }: Column, kind: ColumnKind, { rows }: Preview): Html {
  const read = kind === 'details' ? rows.filter(({ isPartial }) => !isPartial) : rows;
  const values = read.flatMap(({ fields }) => (Object.hasOwn(fields, name) ? [fields[name]] : []));
  if (values.length === 0) return markup`<small class="lacking">Nothing was found.</small>`;
  const share =
    kind !== 'regions' &&
    markup`<span class="${values.length < read.length && 'lacking'}">${figure(values.length)} of ${counted(read.length, 'row')}</span> · `;
  return markup`<small class="sample">${share}${clipped(textOf(values[0]), 120)}</small>`;
}

function columnForm(sitting: Sitting, kind: ColumnKind, column: Column, preview: Preview): Html {
  const { name, rule } = column;
  const id = columnId(kind, column);
  const as = rule.as ?? 'text';
  const types = Object.entries({ ...TYPES, ...(!(as in TYPES) && { [as]: as }) }).map(
    ([value, label]) => markup`<option value="${value}"${value === as && markup` selected`}>${label}</option>`,
  );
  // Enter presses a form's first button.
  const body = markup`<input type="hidden" name="column" value="${id}"><button hidden></button><input id="${id}-name" name="name" value="${name}" aria-label="Name of ${name}" spellcheck="false"><select id="${id}-${idOf(rule.selector ?? '')}" name="as" aria-label="Type of ${name}">${types}</select>${[
    button(`widen:${id}`, 'Wider', { name: `Wider: ${name}` }),
    button(`remove:${id}`, '×', { name: `Remove ${name}` }),
    filling(column, kind, preview),
  ]}`;
  return form(sitting, id, body, 'column');
}

const part = (id: string, title: string, body: Content): Html =>
  markup`<div id="picked-${id}"><h3>${title}</h3>${body}</div>`;

const line = (sitting: Sitting, text: Content, step: string, name: string): Html =>
  form(sitting, idOf('line', step), [markup`<span>${text}</span>`, button(step, '×', { name })], 'picked');

function listParts(sitting: Sitting, preview: Preview, columns: (kind: ColumnKind) => Content): Content {
  const { picks, proposals } = sitting.picking;
  const lists = proposals.map(({ each, count, sample }, at) =>
    button(`list:${at}`, markup`<b>${counted(count, 'item')}</b> ${sample}`, { isOn: each === picks.each }),
  );
  const isOwn = picks.each && !proposals.some(({ each }) => each === picks.each);
  const paging = picks.more
    ? 'A browser presses the button until it brings no more.'
    : picks.paging && 'The list is followed to its end.';
  return [
    part('list', 'The list', [
      form(sitting, 'lists', lists),
      isOwn && markup`<small>Yours, with ${counted(preview.pages[0]?.rows ?? 0, 'row')} on this page.</small>`,
      !picks.each && markup`<small>None was found. Click one of its items.</small>`,
    ]),
    part('columns', 'Columns', picks.columns.length > 0 ? columns('columns') : markup`<small>None yet.</small>`),
    part(
      'next',
      'Next page',
      paging
        ? line(sitting, paging, 'drop:next', 'Remove the next page')
        : markup`<small>None, so only this page is read.</small>`,
    ),
    picks.link &&
      part('details', 'From each item’s own page', [
        line(sitting, 'Each item’s link is followed.', 'drop:link', 'Remove the item’s link'),
        columns('details'),
      ]),
  ];
}

export function panel(sitting: Sitting, preview: Preview, ignoredTexts: string[]): Html {
  const { mode, picks } = sitting.picking;
  const columns = (kind: ColumnKind): Content =>
    picks[kind].map((column) => columnForm(sitting, kind, column, preview));
  const ignored = picks.ignored.map((selector, at) => {
    const text = clipped(ignoredTexts[at] || selector, 80);
    return line(sitting, text, `heed:${idOf(selector)}`, `Stop ignoring ${text}`);
  });
  const parts =
    mode === 'list'
      ? listParts(sitting, preview, columns)
      : [
          part(
            'regions',
            'Watched',
            picks.regions.length > 0
              ? columns('regions')
              : markup`<small>All of the page’s text, until you pick a part.</small>`,
          ),
          part('ignored', 'Ignored', ignored.length > 0 ? ignored : markup`<small>Nothing.</small>`),
        ];
  return markup`<div id="picks" role="group" aria-label="What you have picked" tabindex="-1">${parts}</div>`;
}
