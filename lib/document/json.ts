/** Reading JSON, and finding values in it. */
import { isUtf8 } from 'node:buffer';
import { parse } from 'lossless-json';
import { messageOf } from '../errors.ts';
import { compileJsonPath } from '../job/json-path.ts';
import type { Document } from './document.ts';

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };

/** A byte order mark, or what some APIs put first so that no other site can load the answer as a script. */
const PREAMBLE = /^\uFEFF?(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)?/;
const LONG_NUMBER = /(?:^|[:,[])\s*-?\d{16}/;

const JSON_START = /^\s*(?:\{\s*["}]|\[\s*(?:[[{"\]]|-?\d[\d.]*\s*(?:,|\]\s*$)))/;

/** Whether a text begins as a JSON object or array does. */
export const looksLikeJson = (text: string): boolean => JSON_START.test(text.slice(0, 1000).replace(PREAMBLE, ''));

/** Servers send JSON as `text/html`, `text/plain` or anything else, so its start counts as much as its type. */
export const isJson = (page: Document): boolean =>
  /json/.test(page.type) || looksLikeJson(page.content.bytes(0, 1000).toString());

/** JSON is UTF-8, whatever a server adds to its type and whatever HTML its strings hold. */
export const jsonTextOf = (page: Document): string => (isUtf8(page.body) ? page.body.toString() : page.text);

/** A number as it is written. An integer that a double would round stays text, with every digit. */
export const exactNumber = (written: string): number | string =>
  /^-?\d+(?:\.0+)?$/.test(written) && !Number.isSafeInteger(Number(written)) ? written.split('.')[0]! : Number(written);

function parseExactly(json: string): Json {
  try {
    return parse(json, null, { parseNumber: exactNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
  } catch (error) {
    if (error instanceof RangeError) throw new SyntaxError('the JSON is nested too deeply', { cause: error });
    const [, fault, position] = /^(.*) at position (\d+)$/s.exec(messageOf(error)) ?? [];
    const lines = json.slice(0, Number(position)).split('\n');
    const place = `line ${lines.length}, column ${lines.at(-1)!.length + 1}`;
    throw new SyntaxError(`bad JSON at ${place}: ${fault?.replace(/\p{Cc}/gu, ' ')}`, { cause: error });
  }
}

/** Integers past 2^53 come as strings. Throws a `SyntaxError` that names the line. */
export function parseJson(text: string): Json {
  const json = text.replace(PREAMBLE, '');
  if (LONG_NUMBER.test(json)) return parseExactly(json);
  try {
    return JSON.parse(json) as Json;
  } catch {
    // The runtime's parser is many times faster, but does not always say where the fault is.
    return parseExactly(json);
  }
}

/** The values that a JSONPath selects, in order. */
export const queryJson = (value: Json, path: string): Json[] =>
  Array.from(compileJsonPath(path).lazyQuery(value), (node) => node.value as Json);
