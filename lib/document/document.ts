import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { type Body, bodyFrom, MAX_READ_BYTES } from '../fetch/body/body.ts';
import { parseContentType } from '../fetch/content-type.ts';
import type { Head } from '../fetch/exchange.ts';
import { isHtml, SNIFFED_BYTES, sniffCharset } from './charset.ts';

/** A final HTTP response, of any status. */
export interface DocumentSource {
  url: string;
  head: Head;
  /** With its content coding undone. */
  body: Body | Buffer;
  fetchedAt: number;
  run: number;
}

/**
 * A response as every valve, export and command reads it. Each view is worked out at its first use, and only once.
 * The tree comes from `treeOf`, so that a job without extractors loads no parser.
 */
export class Document {
  readonly url: string;
  readonly head: Head;
  /** The whole body, which may be on disk. */
  readonly content: Body;
  readonly fetchedAt: number;
  readonly run: number;
  /** The media type in lower case, without parameters. */
  readonly type: string;
  /** The encoding that Content-Type names. A byte order mark overrules it. */
  readonly headerCharset: string | undefined;
  #body: Buffer | undefined;
  #isHtml: boolean | undefined;
  #charset: string | undefined;
  #text: string | undefined;

  constructor({ url, head: { status, headers, type }, body, fetchedAt, run }: DocumentSource) {
    this.url = url;
    this.head = { status, headers, type };
    this.content = Buffer.isBuffer(body) ? bodyFrom(body) : body;
    this.fetchedAt = fetchedAt;
    this.run = run;
    this.type = type;
    this.headerCharset = parseContentType(headers['content-type']).charset;
  }

  get size(): number {
    return this.content.size;
  }

  /** The body in memory, up to `MAX_READ_BYTES`. What needs only its size or its start should not ask for it. */
  get body(): Buffer {
    return (this.#body ??= this.content.bytes(0, MAX_READ_BYTES));
  }

  /** Plain data from which another thread can make the same document. */
  get source(): DocumentSource & { body: Buffer } {
    const { url, head, body, fetchedAt, run } = this;
    return { url, head, body, fetchedAt, run };
  }

  get isHtml(): boolean {
    return (this.#isHtml ??= isHtml(this.head, this.content.bytes(0, SNIFFED_BYTES)));
  }

  /** By its lower-case name in the Encoding Standard. */
  get charset(): string {
    return (this.#charset ??= sniffCharset(this.body, { type: this.type, charset: this.headerCharset }));
  }

  get text(): string {
    return (this.#text ??= legacyHookDecode(this.body, this.charset));
  }

  /** The text of the body's first bytes. */
  textUpTo(bytes: number): string {
    return this.size <= bytes ? this.text : legacyHookDecode(this.content.bytes(0, bytes), this.charset);
  }
}
