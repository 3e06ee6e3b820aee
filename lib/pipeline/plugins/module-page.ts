/** What goes into a user's module. */
import { isAscii } from 'node:buffer';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import type { ModulePage } from './define.ts';
import type { Document } from '../../document/document.ts';

const LARGEST_TEXT_TO_SEND = 1_000_000;

/** Whether the module's thread can make the text from the body, which spares a large page two copies. */
const isLargeUtf8 = (page: Document): boolean =>
  page.size > LARGEST_TEXT_TO_SEND &&
  page.size <= MAX_READ_BYTES &&
  (page.charset === 'utf-8' || (page.charset === 'windows-1252' && isAscii(page.body)));

/** A `text` of `null` is filled in by the thread. */
export function modulePage(page: Document): Omit<ModulePage, 'text'> & { text: string | null } {
  const { url, head, content, fetchedAt, run } = page;
  const body = page.size > MAX_READ_BYTES ? content.bytes() : page.body;
  const isText = /^text\/|json|xml|javascript/.test(head.type) || page.isHtml;
  const text = !isText ? '' : isLargeUtf8(page) ? null : page.text;
  // A view of part of a buffer is copied, since it would take the whole into the thread.
  return {
    url,
    ...head,
    body: body.length === body.buffer.byteLength ? new Uint8Array(body.buffer) : new Uint8Array(body),
    text,
    fetchedAt,
    run,
  };
}
