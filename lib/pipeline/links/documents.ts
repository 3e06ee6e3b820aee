/** The links of PDFs, Office files, CSV, Markdown files and plain text. */
import type { LinkNote } from '../../notes.ts';
import type { Document } from '../../document/document.ts';
import { kindOf } from '../../document/kind.ts';
import { textFileTask } from '../../markdown/tasks.ts';
import { runTask } from '../../threads/index.ts';

export interface DocumentLinks {
  title?: string;
  links: string[];
  /** A file that cannot be read is still a sound capture, so this is a note in the log and no error. */
  note?: LinkNote;
}

const CELL_END = /[,;|]/;

/** Returns `undefined` for a response of any other kind. */
export async function documentLinks(page: Document): Promise<DocumentLinks | undefined> {
  const kind = kindOf(page);
  if (kind === undefined || kind === 'html') return undefined;
  try {
    if (kind === 'office') return await (await import('../../markdown/index.ts')).readOffice(page);
    if (kind === 'csv')
      return {
        links: (await runTask(textFileTask, page, 'text')).links
          .flatMap((cells) => cells.split(CELL_END))
          .filter((cell) => /^https?:/i.test(cell)),
      };
    if (kind !== 'pdf') return await runTask(textFileTask, page, kind);
    return await (await import('../../markdown/pdf/index.ts')).pdfLinks(page);
  } catch {
    return { links: [], note: kind === 'pdf' || kind === 'office' ? `unreadable-${kind}` : 'unreadable-text' };
  }
}
