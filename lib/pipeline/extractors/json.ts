/** The `json` extractor. */
import type { CheerioAPI } from 'cheerio';
import type { Document } from '../../document/document.ts';
import { isJson, type Json, jsonTextOf, parseJson, queryJson } from '../../document/json.ts';
import { compileJsonPath } from '../../job/json-path.ts';
import { isMapping } from '../../job/problem.ts';
import type { ConfigOf } from '../../job/record-schema.ts';
import { formatSize } from '../../job/units.ts';
import { excerpt } from '../../text-file.ts';
import type { Reading } from './extraction.ts';
import { entriesAt, pathsOnTheWay, recordOf } from './json-fields.ts';
import { baseOf } from './selectors.ts';

const MAX_BYTES = 10_000_000;
const JSON_LINES = /ndjson|jsonl/;

/** What a GraphQL server says went wrong. It answers 200 all the same. */
function graphqlFault(root: Json, each = ''): string | undefined {
  if (!isMapping(root) || each.startsWith('$.errors') || !Array.isArray(root.errors)) return undefined;
  const [first] = root.errors;
  const isGraphql = Object.keys(root).every((name) => ['data', 'errors', 'extensions'].includes(name));
  return isGraphql && isMapping(first) && typeof first.message === 'string'
    ? `the answer reports an error: ${excerpt(first.message)}`
    : undefined;
}

/** Whether the list is where the path expects it, and has no entry that is wanted. A list that has moved is not empty. */
function isEmptyList(root: Json, each: string): boolean {
  const paths = pathsOnTheWay(each);
  const wildcard = paths.findIndex((path) => !compileJsonPath(path).singularQuery());
  if (each.includes('..')) return false;
  const [list] = queryJson(root, paths.at(wildcard < 0 ? -1 : wildcard - 1)!);
  if (wildcard < 0) return Array.isArray(list) && list.length === 0;
  return typeof list === 'object' && list !== null && queryJson(root, paths[wildcard]!).length === 0;
}

function read(root: Json, { name = 'json', each = '$', fields }: ConfigOf<'json'>, base: string): Reading {
  const fault = graphqlFault(root, each);
  if (fault && !(root as { data?: Json }).data) throw new Error(fault);
  const records = entriesAt(root, each).flatMap((item) => {
    const record = recordOf(item, fields, { base, dateOrder: () => undefined });
    // A field that failed is null too.
    return record ? [fault ? { type: name, fields: record.fields } : { type: name, ...record }] : [];
  });
  return { records, fault, emptyLists: !fault && records.length === 0 && isEmptyList(root, each) ? [name] : [] };
}

function parseLines(text: string): Json[] {
  return text.split('\n').flatMap((line, index) => {
    try {
      return line.trim() ? [parseJson(line)] : [];
    } catch (error) {
      throw new Error((error as Error).message.replace('line 1,', `line ${index + 1},`), { cause: error });
    }
  });
}

/** Reads a response that is JSON as a whole. */
export function readJson(page: Document, config: ConfigOf<'json'>): Reading {
  if (page.size > MAX_BYTES) throw new Error(`the JSON is larger than ${formatSize(MAX_BYTES)}`);
  if (page.isHtml && !isJson(page)) throw new Error('the answer is HTML. "script" reads the JSON inside a page');
  return read((JSON_LINES.test(page.type) ? parseLines : parseJson)(jsonTextOf(page)), config, page.url);
}

/** The reader of the JSON inside a page. Of a script's literals, it takes the first that has what is asked for. */
export async function scriptReader(config: ConfigOf<'json'>): Promise<($: CheerioAPI, url: string) => Reading> {
  const { jsonInPage } = await import('./script-json.ts');
  return ($, url) => {
    const base = baseOf($, url);
    const readings = jsonInPage($, config.script!, config.attribute).flatMap((values) => {
      const all = values.map((value) => read(value, config, base));
      return all.find(({ records }) => records.length > 0) ?? all;
    });
    const records = readings.flatMap(({ records }) => records);
    const emptyLists = records.length > 0 ? [] : readings.flatMap(({ emptyLists = [] }) => emptyLists);
    return { records, emptyLists, fault: readings.find(({ fault }) => fault)?.fault };
  };
}
