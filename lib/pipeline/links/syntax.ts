/** Which responses besides HTML pages refer to other files. */
import type { Document } from '../../document/document.ts';

export type Syntax = 'markup' | 'style' | 'script' | 'manifest';

const VAGUE_TYPE = /^(?:|text\/plain|application\/(?:octet-stream|json))$/;
const SYNTAXES: [syntax: Syntax, type: RegExp, name: RegExp][] = [
  ['style', /^text\/css$/, /\.css(?:\?|$)/i],
  ['script', /(?:java|ecma)script$/, /\.m?js(?:\?|$)/i],
  ['markup', /^image\/svg\+xml$/, /\.svg(?:\?|$)/i],
  ['manifest', /^application\/manifest\+json$/, /(?:\.webmanifest|\/manifest\.json)(?:\?|$)/i],
];

/** A file's name counts only where its type says little. */
export const syntaxOf = (page: Document): Syntax | undefined =>
  SYNTAXES.find(([, type, name]) => type.test(page.type) || (VAGUE_TYPE.test(page.type) && name.test(page.url)))?.[0];

/** Feeds are served under any XML type, so their root element decides. */
export const isFeed = (page: Document): boolean =>
  /[/+]xml$/.test(page.type) && !page.isHtml && /<(?:rss|feed|rdf:RDF)[\s>]/.test(page.textUpTo(2048));
