/** Keeps a folder of Markdown files in step with a job. A file is ours if its front matter names the URL of its path. */
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { versionFinder } from '../../exports/corpus/pages.ts';
import { markdownDocument, markdownPath } from '../../exports/markdown.ts';
import { corpusOf, type ExportSource } from '../../operations/export.ts';
import { createIdentity } from '../../scope/url.ts';
import { figure } from '../../wording.ts';
import { toFile } from '../destination.ts';
import { counted, say } from '../output.ts';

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

export async function updateFolder(folder: string, source: ExportSource): Promise<void> {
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
    if (!isSame) await toFile(path, [document]);
    tally[isSame ? 'unchanged' : 'written']++;
  }
  // Our other files stay, unless their pages are known to be removed.
  for (const path of options.since === undefined && existsSync(folder) ? [...markdownFiles(folder)] : []) {
    const url = current.has(path) ? undefined : urlIn(path);
    const target = url && URL.canParse(url) && pathOf(url) === path && identify(url);
    if (target && (await find(target.id, reader.run)) === 'removed') remove(url);
  }
  const { written, unchanged, removed } = tally;
  const others = unchanged + removed > 0 ? ` ${figure(unchanged)} unchanged, ${figure(removed)} removed.` : '';
  say(`Wrote ${counted(written, 'page')} to ${folder}.${others}`);
}
