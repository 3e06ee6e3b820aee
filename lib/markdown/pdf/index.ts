/** A PDF is read in parts, so that a long one meets the limits of a thread no sooner than a short one. */
import { messageOf } from '../../errors.ts';
import { formatSize } from '../../job/units.ts';
import { counted, figure, someOf } from '../../wording.ts';
import type { Document } from '../../document/document.ts';
import { runInThread } from '../../threads/index.ts';
import { pdfLinksTask, pdfTask } from '../tasks.ts';
import type { Anchor, Conversion } from '../types.ts';
import type { PdfPart } from './read.ts';

const MOST_PAGES = 2000;
const PAGES_A_PART = 50;
const MOST_BYTES = 50_000_000;

function checkSize({ size }: Document): void {
  if (size > MOST_BYTES) throw new Error(`the PDF is larger than ${formatSize(MOST_BYTES)}`);
}

export async function pdfLinks(page: Document): Promise<{ title: string; links: string[] }> {
  checkSize(page);
  return runInThread(pdfLinksTask, page, MOST_PAGES);
}

const named = (pages: number[]): string => `${pages.length === 1 ? 'page' : 'pages'} ${someOf(pages.map(figure))}`;

/** The parts' anchors, by the lines of their joined text. */
function anchorsOf(parts: PdfPart[]): Anchor[] {
  let next = 0;
  return parts.flatMap(({ markdown, anchors }) => {
    const first = next;
    if (markdown) next += markdown.split('\n').length + 1;
    return anchors.map(({ line, fragment }) => ({ line: first + line, fragment }));
  });
}

export async function pdfMarkdown(page: Document, links: boolean | undefined): Promise<Conversion> {
  checkSize(page);
  let untabled: string | undefined;
  /** What stops the search for tables must not cost the text. */
  async function read(first: number): Promise<PdfPart> {
    const range = { first, last: first + PAGES_A_PART - 1, links };
    if (untabled) return runInThread(pdfTask, page, { ...range, tables: false });
    return runInThread(pdfTask, page, { ...range, tables: true }).catch((error: unknown) => {
      untabled = `from page ${figure(first)} on, the PDF's tables are plain lines, since ${messageOf(error)}`;
      return read(first);
    });
  }
  const parts = [await read(1)];
  const { title, author, pageCount } = parts[0]!;
  const problems: string[] = [];
  for (let first = 1 + PAGES_A_PART; first <= pageCount && problems.length === 0; first += PAGES_A_PART) {
    const stopped = `only the first ${figure(first - 1)} of the PDF's ${counted(pageCount, 'page')} were read`;
    if (first > MOST_PAGES) problems.push(stopped);
    else
      await read(first).then(
        (part) => parts.push(part),
        (error) => problems.push(`${stopped}: ${messageOf(error)}`),
      );
  }
  const markdown = parts.flatMap((part) => part.markdown || []).join('\n\n');
  const scanned = parts.flatMap((part) => part.scanned);
  const unreadable = parts.flatMap((part) => part.unreadable);
  if (untabled) problems.push(untabled);
  if (unreadable.length > 0)
    problems.push(`damage or an unknown font may hide text on ${named(unreadable)} of the PDF`);
  if (scanned.length > 0) {
    problems.push(
      markdown ? `${named(scanned)} of the PDF may be scanned, and gave no text` : 'the PDF is a scan, with no text',
    );
  }
  return {
    title,
    markdown,
    anchors: anchorsOf(parts),
    ...(author && { author }),
    ...(problems.length > 0 && { problem: problems.join('; ') }),
  };
}
