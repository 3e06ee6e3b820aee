/** The `markdown` and `chunks` exports. */
import { statSync } from 'node:fs';
import { type CorpusEntry, corpusEntries, versionFinder } from '../../exports/corpus/pages.ts';
import { chunkRows, markdownRows, type RemovedPage } from '../../exports/corpus/rows.ts';
import { markdownDocument, type MarkdownPage } from '../../exports/markdown.ts';
import type { RunReader } from '../../reader/run-reader.ts';
import type { Job } from '../../job/schema.ts';
import { createIdentity } from '../../scope/url.ts';
import { figure } from '../../wording.ts';
import type { Flags } from '../command.ts';
import { toFile, toStdout } from '../destination.ts';
import { counted, printable, say, showLive } from '../output.ts';
import { updateFolder } from './markdown-folder.ts';
import { hasMetDamage } from '../../archive/damage.ts';

export interface CorpusFlags extends Flags {
  since?: number;
  chunkSize?: number;
  links?: boolean;
}

const PROGRESS_EVERY = process.stderr.isTTY ? 500 : 5000;

/** A new path is a folder unless it is named like a text file. */
const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? !/\.(md|markdown|txt|jsonl?)$/i.test(path);

/** A live line is left out where the pages themselves go to the terminal. */
function progressOf({ commits }: RunReader, out: string | undefined): (done: number) => void {
  const total = commits.reduce((sum, { counts }) => sum + counts.succeeded + counts.failed + counts.disregarded, 0);
  let shownAt = performance.now();
  return (done) => {
    if (performance.now() - shownAt < PROGRESS_EVERY || (!out && process.stdout.isTTY)) return;
    shownAt = performance.now();
    (process.stderr.isTTY ? showLive : say)(`Read ${figure(done)} of ${counted(Math.max(done, total), 'URL')}.`);
  };
}

/** Names each page that gives no text or not all of it, and counts them at the end. */
async function* withWarnings(entries: AsyncIterable<CorpusEntry>): AsyncGenerator<CorpusEntry> {
  let [textless, incomplete] = [0, 0];
  for await (const entry of entries) {
    if (entry.is === 'textless') {
      textless++;
      say(`No text from ${entry.url}: ${entry.problem}.`);
    } else if (entry.is === 'page' && entry.page.problem) {
      incomplete++;
      say(`Incomplete: ${entry.url}: ${entry.page.problem}.`);
    }
    yield entry;
  }
  if (process.stderr.isTTY) showLive('');
  if (textless > 0) say(`${counted(textless, 'page')} gave no text.`);
  if (incomplete > 0) say(`${counted(incomplete, 'page is', 'pages are')} incomplete.`);
}

async function* asText<Row>(rows: AsyncIterable<Row>, textOf: (row: Row) => string): AsyncGenerator<string> {
  for await (const row of rows) yield `${textOf(row)}\n`;
}

const jsonOf = (row: unknown): string => printable(JSON.stringify(row));
const documentOf = (row: MarkdownPage | RemovedPage): string => markdownDocument({ markdown: '', ...row });

export async function exportCorpus(
  format: 'markdown' | 'chunks',
  reader: RunReader,
  job: Job,
  out: string | undefined,
  { json, since, links, chunkSize }: CorpusFlags,
): Promise<void> {
  const entries = withWarnings(corpusEntries(reader, job, { since, links, onProgress: progressOf(reader, out) }));
  if (format === 'markdown' && out && !json && isFolder(out)) {
    const [identify, find] = [createIdentity(job), versionFinder(reader)];
    const isRemoved = async (url: string): Promise<boolean> => {
      const target = identify(url);
      return target !== undefined && (await find(target.id, reader.run)) === 'removed';
    };
    return updateFolder(out, entries, since === undefined ? isRemoved : undefined);
  }
  const content =
    format === 'chunks'
      ? asText(chunkRows(entries, since, chunkSize), jsonOf)
      : asText(markdownRows(entries, since), json ? jsonOf : documentOf);
  if (!out) return toStdout(content);
  say(`Wrote ${await toFile(out, content, () => !hasMetDamage(reader.storage.blobs))}.`);
}
