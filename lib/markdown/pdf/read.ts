/** Reads a PDF with PDF.js. It runs only in a thread, which is ended if it passes its limits. */
// PDF.js needs more of the language than Node 20 has. Only this thread's globals change.
import 'core-js/stable/index.js';
import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { messageOf } from '../../errors.ts';
import type { Document } from '../../document/document.ts';
import { collapse } from '../../document/visible-text.ts';
import { isRealTitle } from '../titles.ts';
import type { Anchor } from '../types.ts';
import { resolve } from '../writing/addresses.ts';
import { serializeAnchored } from '../writing/serialize.ts';
import { fixedWidthFonts } from './fonts.ts';
import { layOut } from './layout.ts';
import { findRegions, hasTextSideBySide } from './regions.ts';
import type { LinkArea } from './lines.ts';
import { linesOfPage } from './page.ts';
import { type Field, type Piece, pieceOf, withAccentsJoined, withFields, withoutOverprint } from './pieces.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<Pdf['getPage']>>;

/** Pages are counted from 1, and both ends are included. */
export interface PdfRange {
  first: number;
  last: number;
  /** False leaves the addresses of links out of the text. */
  links?: boolean;
  /** False reads the text alone, and looks for no tables or columns. */
  tables: boolean;
}

export interface PdfPart {
  title: string;
  author: string;
  pageCount: number;
  markdown: string;
  anchors: Anchor[];
  /** The pages that draw something and have no text. */
  scanned: number[];
  /** The pages that could not be read, and those in a font whose letters are unknown. */
  unreadable: number[];
}

const LONGEST_FIELD = 1000;

async function withPdf<T>(page: Document, work: (pdf: Pdf, lacksMap: () => boolean) => Promise<T>): Promise<T> {
  let missingMaps = 0;
  /** PDF.js asks this for the character maps of fonts that bring none, and passes over their text without them. */
  class BinaryDataFactory {
    fetch({ kind }: { kind: string }): Promise<never> {
      missingMaps += Number(kind === 'cMapUrl');
      return Promise.reject(new Error('not included'));
    }
  }
  const options = { verbosity: 0, maxImageSize: 1, disableFontFace: true, useWorkerFetch: false, BinaryDataFactory };
  const pdf = await getDocumentProxy(new Uint8Array(page.body), options).catch((cause: Error) => {
    const isLocked = cause.name === 'PasswordException';
    throw new Error(isLocked ? 'the PDF is encrypted' : `the PDF cannot be opened (${messageOf(cause)})`, { cause });
  });
  try {
    return await work(pdf, () => missingMaps > 0);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function infoOf(pdf: Pdf): Promise<{ title: string; author: string }> {
  const { info, metadata } = await pdf.getMetadata();
  const { Title, Author } = info as Record<string, unknown>;
  const field = (value: unknown): string => (typeof value === 'string' ? collapse(value).slice(0, LONGEST_FIELD) : '');
  const titles = [Title, metadata?.get('dc:title')].map(field);
  return { title: titles.find(isRealTitle) ?? '', author: field(Author) };
}

async function linkAreasOf(page: PdfPage, base: string): Promise<LinkArea[]> {
  const annotations = (await page.getAnnotations()) as { url?: string; unsafeUrl?: string; rect: number[] }[];
  return annotations.flatMap(({ url, unsafeUrl, rect }) => {
    const target = resolve(url ?? unsafeUrl, base);
    return target ? { url: target, rect } : [];
  });
}

async function piecesOf(page: PdfPage): Promise<Piece[]> {
  const { items, styles } = await page.getTextContent();
  const viewport = page.getViewport({ scale: 1 });
  const toShown = (x: number, y: number): number[] => viewport.convertToViewportPoint(x, y) as number[];
  const drawn = items.flatMap((item) =>
    'str' in item && item.str.trim() ? pieceOf(item, styles[item.fontName]?.fontFamily === 'monospace', toShown) : [],
  );
  return withFields(withAccentsJoined(withoutOverprint(drawn)), (await page.getAnnotations()) as Field[], toShown);
}

async function drawsSomething(page: PdfPage): Promise<boolean> {
  const { OPS } = await getResolvedPDFJS();
  const { fnArray } = await page.getOperatorList();
  // Images are left out of the list, but not the step that places them.
  return fnArray.some((step) => step === OPS.transform || step === OPS.constructPath || step === OPS.showText);
}

/** The title and the links, which cost far less than the text. */
export const readPdfLinks = (document: Document, last: number): Promise<{ title: string; links: string[] }> =>
  withPdf(document, async (pdf) => {
    const areas: LinkArea[][] = [];
    for (let number = 1; number <= Math.min(last, pdf.numPages); number++) {
      areas.push(await linkAreasOf(await pdf.getPage(number), document.url));
    }
    return { title: (await infoOf(pdf)).title, links: areas.flat().map(({ url }) => url) };
  });

export const readPdfPart = (document: Document, { first, last, links = true, tables }: PdfRange): Promise<PdfPart> =>
  withPdf(document, async (pdf, lacksMap) => {
    const drawn: { number: number; pieces: Piece[]; areas: LinkArea[] }[] = [];
    const [scanned, unreadable]: [number[], number[]] = [[], []];
    for (let number = first; number <= Math.min(last, pdf.numPages); number++) {
      try {
        const page = await pdf.getPage(number);
        const pieces = await piecesOf(page);
        drawn.push({ number, pieces, areas: links ? await linkAreasOf(page, document.url) : [] });
        if (lacksMap()) unreadable.push(number);
        else if (pieces.length === 0 && (await drawsSomething(page))) scanned.push(number);
        page.cleanup();
      } catch {
        unreadable.push(number);
      }
    }
    const { title, author } = await infoOf(pdf);
    const all = drawn.flatMap(({ pieces }) => pieces);
    const fixed = fixedWidthFonts(all);
    for (const piece of all) piece.isMono ||= fixed.has(piece.font);
    const parted = drawn.filter(({ pieces }) => tables && hasTextSideBySide(pieces));
    const regions = await findRegions(
      document.body,
      parted.map(({ number }) => number),
    );
    const pages = drawn.map(({ number, pieces, areas }) =>
      linesOfPage(pieces, areas, regions.get(number)).map((line) => ({ ...line, page: number })),
    );
    const blocks = layOut(pages, first);
    const heading = blocks.slice(0, 5).find((block) => block.type === 'heading')?.children[0];
    const shown = heading?.type === 'text' ? heading.value : (pages[0]?.[0]?.text.slice(0, 150) ?? '');
    return {
      title: title || shown,
      author,
      pageCount: pdf.numPages,
      ...serializeAnchored(blocks),
      scanned,
      unreadable,
    };
  });
