/** Reads an Office file or an EPUB with anydoc. It runs only in a thread, which is ended if it passes its limits. */
import { initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import type { Document } from '../../document/document.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { startWasm } from '../../threads/wasm.ts';
import { firstLineOf, isRealTitle } from '../titles.ts';
import type { LinkedArticle } from '../types.ts';
import { resolve } from '../writing/addresses.ts';
import { destination } from '../writing/serialize.ts';
import { type OpenedPackage, openPackage, withoutSigns } from './package.ts';

/** What is passed over (code and escaped signs), an anchor, or a link's or an image's text and address. */
const LINK =
  /^ *(`{3,})[^]*?^ *\1$|\\.|(`+)[^`\n].{0,1000}?\2|(<a id="[^"]*"><\/a>)|(!?)\[((?:\\.|\[[^\][]*\]|[^\][\\]){0,2000})\]\((?:<([^<>]*)>|([^\s()]*))\)/gm;

function convert(body: Buffer): Omit<OpenedPackage, 'bytes'> & { written: string } {
  try {
    const { bytes, ...about } = body.toString('latin1', 0, 2) === 'PK' ? openPackage(body) : { bytes: body };
    return { ...about, written: toMarkdownBytes(bytes) };
  } catch (cause) {
    // The thread must see this one as it is, and end.
    if (/^(?:Runtime|Range)Error$/.test((cause as Error).name)) throw cause;
    const isLocked = codeOf(cause) === 'encrypted';
    throw new Error(isLocked ? 'the file is encrypted' : `the file cannot be opened (${messageOf(cause)})`, { cause });
  }
}

export function readOfficeFile(page: Document, keepsLinks = true): LinkedArticle {
  startWasm('office', initSync);
  const { written, title = '', author } = convert(page.body);
  const links: string[] = [];
  const rewrite = (text: string): string =>
    text.replace(
      LINK,
      (all, _fence, _ticks, anchor?: string, image?: string, words?: string, ...addresses: string[]) => {
        if (words === undefined) return anchor ? '' : all;
        const reference = addresses[0] ?? addresses[1]!;
        const url = reference.startsWith('#') ? undefined : resolve(reference, page.url);
        if (url && !image) links.push(url);
        return url && keepsLinks ? `${image}[${rewrite(words)}](${destination(url)})` : rewrite(words);
      },
    );
  const markdown = withoutSigns(rewrite(written)).replace(/\n{4}/g, '\n\n').trim();
  // A workbook begins with a table, or with the name of its first sheet above one.
  const opening = /^(?:## .*\n\n)?\|/.test(markdown)
    ? ''
    : firstLineOf(markdown).replace(/^#+ |\]\(\S*\)|(?<!\\)[*[]|\\(?=\W)/g, '');
  return { title: isRealTitle(title) ? title : opening, markdown, links, ...(author && { author }) };
}
