/**
 * The HTML standard's tokenizer, cut down to finding tags. It reads a page as one character a byte, which is sound
 * for every ASCII-compatible encoding, and never looks at a byte more than a few times.
 */

const TAB = 0x09;
const SPACE = 0x20;
const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const LESS = 0x3c;
const EQUALS = 0x3d;
const GREATER = 0x3e;
const QUESTION = 0x3f;

const MAX_ATTRIBUTES = 256;
const MAX_NAME_LENGTH = 16;

const isSpace = (code: number): boolean =>
  code <= SPACE && (code === SPACE || code === TAB || code === 0x0a || code === 0x0c || code === 0x0d);
const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
const lower = (code: number): number => (code >= 0x41 && code <= 0x5a ? code | 0x20 : code);
const mix = (hash: number, code: number): number => (hash * 31 + (code | 0x20)) & 0xffffff;

/** Tag names by a hash of their letters, so that meeting a tag allocates nothing. */
const names = new Array<string | undefined>(1024).fill(undefined);

/** Steps through a page's tags. Its fields describe the latest one. */
export class Tags {
  /** In lower case. */
  name = '';
  isEnd = false;
  isSelfClosing = false;
  /** Where reading goes on: just past the latest tag. */
  at = 0;
  /** Whether `<![CDATA[` opens a section, as in SVG and XHTML, or is a mere comment. */
  allowsCdata = false;

  readonly text: string;
  readonly #bytes: Buffer;
  /** Four offsets an attribute: the start and end of its name and of its value. */
  readonly #spans: number[] = [];
  #spanCount = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.text = bytes.toString('latin1');
  }

  /** False at the end of the page. A tag that the page breaks off in does not count. */
  next(): boolean {
    const bytes = this.#bytes;
    for (let at = this.at; at < bytes.length;) {
      if (bytes[at] !== LESS) at = this.text.indexOf('<', at);
      if (at < 0) break;
      const first = bytes[++at] ?? 0;
      if (isLetter(first)) return this.#readTag(at, false);
      if (first === SLASH && isLetter(bytes[at + 1] ?? 0)) return this.#readTag(at + 1, true);
      if (first === BANG || first === SLASH || first === QUESTION) at = this.#pastComment(at);
    }
    return false;
  }

  /** Moves past any text, and then past what a sticky expression matches. */
  skip(run: RegExp): void {
    const next = this.text.indexOf('<', this.at);
    run.lastIndex = next < 0 ? this.text.length : next;
    if (run.test(this.text)) this.at = run.lastIndex;
  }

  /** The first such attribute's bytes, entities and all. The result keeps the whole page alive. */
  attribute(name: string): string | undefined {
    const spans = this.#spans;
    for (let span = 0; span < this.#spanCount; span += 4) {
      if (this.#spells(name, spans[span]!, spans[span + 1]!)) return this.text.slice(spans[span + 2], spans[span + 3]);
    }
    return undefined;
  }

  /** The names of its `data-` attributes, in lower case. */
  dataNames(): string[] {
    const spans = this.#spans;
    const found: string[] = [];
    for (let span = 0; span < this.#spanCount; span += 4) {
      const start = spans[span]!;
      if (this.#spells('data-', start, start + 5)) found.push(this.text.slice(start, spans[span + 1]).toLowerCase());
    }
    return found;
  }

  #spells(name: string, start: number, end: number): boolean {
    if (end - start !== name.length) return false;
    for (let at = start; at < end; at++) if (lower(this.#bytes[at]!) !== name.charCodeAt(at - start)) return false;
    return true;
  }

  #pastComment(at: number): number {
    const { text } = this;
    let end = />/g;
    if (text.startsWith('!--', at)) {
      if (/^-?>/.test(text.slice(at + 3, at + 5))) return text.indexOf('>', at) + 1;
      at += 3;
      end = /--!?>/g;
    } else if (this.allowsCdata && text.startsWith('![CDATA[', at)) end = /\]\]>/g;
    end.lastIndex = at;
    return end.test(text) ? end.lastIndex : text.length;
  }

  #readTag(start: number, isEnd: boolean): boolean {
    const bytes = this.#bytes;
    let at = start;
    let hash = 0;
    for (; at < bytes.length; at++) {
      const code = bytes[at]!;
      if (code === GREATER || code === SLASH || isSpace(code)) break;
      hash = mix(hash, code);
    }
    const slot = hash & (names.length - 1);
    const end = Math.min(at, start + MAX_NAME_LENGTH);
    const known = names[slot];
    this.name =
      known !== undefined && this.#spells(known, start, end)
        ? known
        : (names[slot] = bytes.toString('latin1', start, end).toLowerCase());
    this.isEnd = isEnd;
    this.at = this.#readAttributes(at);
    return this.at <= bytes.length;
  }

  /** Returns the offset past the tag's `>`, or one beyond the page if it has none. */
  #readAttributes(from: number): number {
    const bytes = this.#bytes;
    const { length } = bytes;
    this.#spanCount = 0;
    for (let at = from; at < length;) {
      const gap = at;
      while (at < length && (bytes[at] === SLASH || isSpace(bytes[at]!))) at++;
      if (bytes[at] === GREATER) {
        this.isSelfClosing = at > gap && bytes[at - 1] === SLASH;
        return at + 1;
      }
      const nameStart = at++;
      for (; at < length; at++) {
        const code = bytes[at]!;
        if (code <= GREATER && (code === EQUALS || code === GREATER || code === SLASH || isSpace(code))) break;
      }
      const nameEnd = at;
      while (at < length && isSpace(bytes[at]!)) at++;
      if (bytes[at] !== EQUALS) {
        this.#keep(nameStart, nameEnd, at, at);
        continue;
      }
      do at++;
      while (at < length && isSpace(bytes[at]!));
      if (bytes[at] === QUOTE || bytes[at] === APOSTROPHE) {
        const close = this.text.indexOf(bytes[at] === QUOTE ? '"' : "'", at + 1);
        if (close < 0) break;
        this.#keep(nameStart, nameEnd, at + 1, close);
        at = close + 1;
      } else {
        const valueStart = at;
        while (at < length && bytes[at] !== GREATER && !isSpace(bytes[at]!)) at++;
        this.#keep(nameStart, nameEnd, valueStart, at);
      }
    }
    return length + 1;
  }

  #keep(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): void {
    if (this.#spanCount === MAX_ATTRIBUTES * 4) return;
    const spans = this.#spans;
    spans[this.#spanCount++] = nameStart;
    spans[this.#spanCount++] = nameEnd;
    spans[this.#spanCount++] = valueStart;
    spans[this.#spanCount++] = valueEnd;
  }
}
