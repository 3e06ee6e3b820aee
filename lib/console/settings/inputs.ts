/** Fields as markup. Each has a place for its problem, which the page's script fills. */
import { type Content, type Html, markup } from '../html/markup.ts';
import type { Field, Group } from './field.ts';

export const problemPlace = (name: string): Html => markup`<p id="${name}-problem" class="problem bad"></p>`;

function inputOf({ name, input, value, placeholder, options = {}, isFixed, hint }: Field): Html {
  const common = markup`id="${name}-input" name="${name}" aria-describedby="${name}-problem${hint && ` ${name}-hint`}"${isFixed && markup` disabled`}`;
  const choices = Object.entries(options).map(
    ([option, label]) =>
      markup`<option value="${option}"${input === 'select' && option === value && markup` selected`}>${label}</option>`,
  );
  if (input === 'check') return markup`<input type="checkbox" ${common}${value && markup` checked`}>`;
  if (input === 'select')
    return markup`<select ${common}>${!(value in options) && markup`<option selected>${value}</option>`}${choices}</select>`;
  if (input === 'lines')
    return markup`<textarea ${common} rows="${Math.min(10, value.split('\n').length + 1)}" spellcheck="false">${value}</textarea>`;
  const kind =
    input === 'password'
      ? markup` type="password" autocomplete="new-password"`
      : input === 'number' && markup` inputmode="decimal"`;
  const list = choices.length > 0 && markup` list="${name}-options"`;
  return markup`<input ${common}${kind}${list} value="${value}" placeholder="${placeholder}" spellcheck="false">${list && markup`<datalist id="${name}-options">${choices}</datalist>`}`;
}

export function fieldMarkup(field: Field): Html {
  const { name, label, hint, input } = field;
  const labelled =
    input === 'check'
      ? markup`<label class="check">${inputOf(field)}${label}</label>`
      : markup`<label for="${name}-input"><span>${label}</span></label>${inputOf(field)}`;
  return markup`<div class="input ${input}-input">${labelled}${problemPlace(name)}${hint && markup`<small id="${name}-hint">${hint}</small>`}</div>`;
}

export function groupMarkup({ title, kind, fields }: Group): Content {
  const inputs = markup`<div class="fields">${fields.map(fieldMarkup)}</div>`;
  return title
    ? markup`<fieldset class="group ${kind}"><legend>${title}</legend>${inputs}</fieldset>`
    : markup`<div class="group ${kind}">${inputs}</div>`;
}
