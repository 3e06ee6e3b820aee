import { Document } from './document.ts';

export const RENDERED_TYPE = 'text/html; charset=utf-8';

/** The page as the browser showed it, with the headers that it was served with. */
export function renderedDocument({ url, head, fetchedAt, run }: Document, html: string): Document {
  const headers = { ...head.headers, 'content-type': [RENDERED_TYPE] };
  return new Document({ url, fetchedAt, run, head: { ...head, type: 'text/html', headers }, body: Buffer.from(html) });
}
