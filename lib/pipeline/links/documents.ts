/** The links of PDFs, Markdown files and plain text. */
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

/** Returns `undefined` for a response of any other kind. */
export async function documentLinks(page: Document): Promise<DocumentLinks | undefined> {
  const kind = kindOf(page);
  if (kind === undefined || kind === 'html') return undefined;
  try {
    if (kind !== 'pdf') return await runTask(textFileTask, page, kind);
    return await (await import('../../markdown/pdf/index.ts')).pdfLinks(page);
  } catch {
    return { links: [], note: kind === 'pdf' ? 'unreadable-pdf' : 'unreadable-text' };
  }
}
