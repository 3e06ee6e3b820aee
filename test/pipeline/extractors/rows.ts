import { expect } from 'vitest';
import { extractRecords } from '../../../lib/pipeline/index.ts';
import { pageOf, pipelineOf } from '../pages.ts';

export const jsonPage = (value, options) =>
  pageOf(typeof value === 'string' ? value : JSON.stringify(value), { type: 'application/json', ...options });

export const extracted = async (extract, page) =>
  extractRecords(await pipelineOf({ extract }), typeof page === 'string' ? pageOf(page) : page);

/** The fields of each record of a page on which nothing fails. */
export async function fieldsFrom(extract, page) {
  const { records, errors } = await extracted(extract, page);
  expect(errors).toEqual([]);
  return records.map(({ url: _url, type: _type, ...fields }) => fields);
}
