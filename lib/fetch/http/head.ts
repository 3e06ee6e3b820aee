/** A response's head: how it is read where undici refuses it, and how it is written again for the archive. */
import type { ExchangeNote } from '../../notes.ts';
import { parseContentType } from '../content-type.ts';
import type { Head } from '../exchange.ts';
import { Fault } from '../fault.ts';

/** Interim responses count towards it. */
export const MAX_HEAD_BYTES = 256 * 1024;

export interface ReceivedHead extends Head {
  version: '1.0' | '1.1';
  phrase: string;
  /** The headers that could be read, with their names as written. */
  fields: [name: string, value: string][];
  notes: Set<ExchangeNote>;
}

export interface HeadReader {
  /** Returns once the final head is whole, with the bytes that follow it. It throws a fault if this is not HTTP. */
  take(bytes: Buffer): { head: ReceivedHead; rest: Buffer } | undefined;
}

const STATUS_LINE = /^HTTP(?:\/(\d+(?:\.\d+)?))?[ \t]+(\d{3})(?!\d)[ \t]*(.*)/is;
const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROLS = /[^\t -~\x80-\xff]/g;
const LF = 10;
const CR = 13;

export function createHeadReader(): HeadReader {
  let notes = new Set<ExchangeNote>();
  let lines: string[] = [];
  let line = '';
  let size = 0;

  function take(bytes: Buffer): ReturnType<HeadReader['take']> {
    for (let at = 0; at < bytes.length;) {
      const feed = bytes.indexOf(LF, at);
      const end = feed < 0 ? bytes.length : feed;
      size += end - at + (feed < 0 ? 0 : 1);
      if (size > MAX_HEAD_BYTES)
        throw new Fault('too-large', `the headers are larger than ${MAX_HEAD_BYTES / 1024} KiB`);
      line += bytes.toString('latin1', at, end);
      if (lines.length === 0 && /^\s{0,64}<[!?a-z]/i.test(line)) {
        const rest = Buffer.concat([Buffer.from(line, 'latin1'), bytes.subarray(end)]);
        return { head: parseHead(['HTTP/1.0 200 OK'], notes.add('no-head')), rest };
      }
      if (feed < 0) break;
      at = feed + 1;
      const head = endLine();
      if (head) return { head, rest: bytes.subarray(at) };
    }
    return undefined;
  }

  function endLine(): ReceivedHead | undefined {
    const proper = line.charCodeAt(line.length - 1) === CR;
    const text = proper ? line.slice(0, -1) : line;
    line = '';
    if (!proper) notes.add('bare-line-feed');
    if (lines.length === 0) return void startHead(text);
    if (text) return void lines.push(text);
    const head = parseHead(lines, notes);
    if (head.status >= 200) return head;
    lines = [];
    notes = new Set();
    return undefined;
  }

  function startHead(text: string): void {
    const start = text.slice(0, 16).search(/HTTP/i);
    if (start !== 0) notes.add('leading-junk');
    if (start >= 0 && STATUS_LINE.test(text.slice(start))) lines.push(text.slice(start));
    else if (text.trim().length > 4) throw new Fault('bad-response', 'the server did not answer in HTTP');
  }

  return { take };
}

/** `trim` would also take a no-break space, which here is a byte of some UTF-8 character. */
function trimBlanks(text: string, start = 0): string {
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (end > start && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

function parseHead([statusLine, ...lines]: string[], notes: Set<ExchangeNote>): ReceivedHead {
  const [, version, status, phrase] = STATUS_LINE.exec(statusLine!)!;
  const fields: ReceivedHead['fields'] = [];
  for (const written of lines) {
    const line = written.replace(CONTROLS, ' ');
    if (line !== written) notes.add('bad-header');
    const previous = fields.at(-1);
    if (previous && (line[0] === ' ' || line[0] === '\t')) {
      notes.add('folded-header');
      const more = trimBlanks(line);
      if (more) previous[1] += previous[1] ? ` ${more}` : more;
      continue;
    }
    const colon = line.indexOf(':');
    const name = trimBlanks(line.slice(0, Math.max(colon, 0)));
    const usable = NAME.test(name);
    if (!usable || name.length !== colon) notes.add('bad-header');
    if (usable) fields.push([name, trimBlanks(line, colon + 1)]);
  }
  return headOf(Number(version) > 1 ? '1.1' : '1.0', Number(status), phrase!.replace(CONTROLS, ' '), fields, notes);
}

export function headOf(
  version: ReceivedHead['version'],
  status: number,
  phrase: string,
  fields: ReceivedHead['fields'],
  notes = new Set<ExchangeNote>(),
): ReceivedHead {
  const headers = Object.create(null) as Head['headers'];
  for (const field of fields) (headers[field[0].toLowerCase()] ??= []).push((field[1] = trimBlanks(field[1])));
  return { status, headers, type: parseContentType(headers['content-type']).type, version, phrase, fields, notes };
}

/** The entries of a header that is a list, in lower case. */
export const listIn = (values: string[] | undefined): string[] =>
  values
    ?.join()
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean) ?? [];

/** Gives a header another value, or none, and keeps the old one under the name that web archives use. */
export function correct(head: ReceivedHead, name: string, value?: string): void {
  const key = name.toLowerCase();
  const old = head.headers[key];
  if (old ? old.length === 1 && old[0] === value : value === undefined) return;
  for (const field of head.fields) if (field[0].toLowerCase() === key) field[0] = `X-Archive-Orig-${field[0]}`;
  if (old) head.headers[`x-archive-orig-${key}`] = old;
  if (value === undefined) return void delete head.headers[key];
  head.fields.push([name, value]);
  head.headers[key] = [value];
}

export function writeHead({ version, status, phrase, fields }: ReceivedHead): Buffer {
  let text = `HTTP/${version} ${status} ${phrase}\r\n`;
  for (const [name, value] of fields) text += `${name}: ${value}\r\n`;
  return Buffer.from(`${text}\r\n`, 'latin1');
}
