/** Keeps a folder of Markdown files in step with a job. A file is ours if its front matter names the URL of its path. */
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { versionFinder } from '../exports/corpus/pages.ts';
import { markdownDocument, markdownPath } from '../exports/markdown.ts';
import { corpusOf, type ExportSource } from './export.ts';
import { createIdentity } from '../scope/url.ts';

const FRONT_MATTER = /^---\r?\nurl: "([^"\n]+)"\r?\ntitle: /;

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8') : '');
/** A page that was only fetched again has not changed. */
const withoutTime = (document: string): string => document.replace(/^fetchedAt: .*$/m, '');
const urlIn = (path: string): string | undefined => FRONT_MATTER.exec(textOf(path))?.[1]?.replaceAll('\\\\', '\\');

function* markdownFiles(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !entry.name.startsWith('.')) yield* markdownFiles(path);
    else if (entry.isFile() && entry.name.endsWith('.md')) yield path;
  }
}

/** How many pages' files were touched, and how. */
export type FolderUpdate = Record<'written' | 'unchanged' | 'removed', number>;

async function writeWhole(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const partial = join(dirname(path), `.gossamer-${process.pid}.partial`);
  await writeFile(partial, text);
  await rename(partial, path);
}

/** The command line hands in a `write` that also tidies up after a signal, which a library may not listen for. */
export async function updateMarkdownFolder(
  source: ExportSource,
  folder: string,
  write: (path: string, text: string) => Promise<unknown> = writeWhole,
): Promise<FolderUpdate> {
  const { reader, job, options } = source;
  const [identify, find] = [createIdentity(job), versionFinder(reader)];
  const tally = { written: 0, unchanged: 0, removed: 0 };
  const current = new Set<string>();
  const pathOf = (url: string): string => join(folder, markdownPath(url));

  function remove(url: string): void {
    if (urlIn(pathOf(url)) !== url) return;
    rmSync(pathOf(url));
    tally.removed++;
    for (let part = dirname(markdownPath(url)); part !== '.'; part = dirname(part)) {
      if (readdirSync(join(folder, part)).length > 0) break;
      rmdirSync(join(folder, part));
    }
  }

  for await (const entry of corpusOf(source)) {
    if (entry.is === 'removed' || entry.is === 'left-out') remove(entry.url);
    if (entry.is !== 'page') continue;
    const [path, document] = [pathOf(entry.url), markdownDocument(entry.page)];
    current.add(path);
    const isSame = withoutTime(textOf(path)) === withoutTime(document);
    if (!isSame) await write(path, document);
    tally[isSame ? 'unchanged' : 'written']++;
  }
  // Our other files stay, unless their pages are known to be removed.
  for (const path of options.since === undefined && existsSync(folder) ? [...markdownFiles(folder)] : []) {
    const url = current.has(path) ? undefined : urlIn(path);
    const target = url && URL.canParse(url) && pathOf(url) === path && identify(url);
    if (target && (await find(target.id, reader.run)) === 'removed') remove(url);
  }
  return tally;
}
