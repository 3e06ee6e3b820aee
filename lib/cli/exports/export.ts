import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { hasMetDamage } from '../../archive/damage.ts';
import { GossamerError } from '../../errors.ts';
import { describeLeftOut } from '../../exports/corpus/left-out.ts';
import { type Format, formatOf, FORMATS } from '../../exports/formats.ts';
import { checkChunkSize, exportContent, type ExportOptions, hasRecords, openExport } from '../../operations/export.ts';
import { counted } from '../../wording.ts';
import { toFile, toStdout } from '../destination.ts';
import { type RunFlags, withWholeRun } from '../job-run.ts';
import { say, showLive, showProgress } from '../output.ts';

interface ExportFlags extends RunFlags, ExportOptions {
  format?: Format | 'mirror';
  out?: string;
}

/** A new path is a folder unless it is named like a text file or a zip. */
const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? !/\.(md|markdown|txt|jsonl?|zip)$/i.test(path);

function checkCorpusFlags(format: Format, { since, links, all, chunkSize }: ExportFlags): void {
  const refuse = (message: string): never => {
    throw new GossamerError('USAGE', message);
  };
  if (chunkSize !== undefined && format !== 'chunks') refuse('--chunk-size goes with --format chunks.');
  checkChunkSize(chunkSize, '--chunk-size');
  const flag = links === false ? '--no-links' : since === undefined ? all && '--all' : '--since';
  if (flag && format !== 'markdown' && format !== 'chunks') refuse(`${flag} goes with --format markdown or chunks.`);
}

async function exportMirror(flags: ExportFlags, name: string): Promise<void> {
  const { out, title, description, type, columns } = flags;
  if (!out || out === '-') throw new GossamerError('USAGE', `A mirror is a folder. Add --out ${name}-mirror.`);
  checkCorpusFlags('pages', flags);
  if ((description ?? type ?? columns) !== undefined)
    throw new GossamerError('USAGE', 'A mirror takes no --description, --type or --columns.');
  await withWholeRun(flags, name, async (backend, run) => {
    const source = await openExport(backend, run, { title });
    if (run.state !== 'FINISHED') say(`Run ${run.run} of ${name} has not finished. This is what it has so far.`);
    const { files, frontPage } = await (await import('../../operations/mirror.ts')).writeMirror(source, out);
    say(`Wrote ${counted(files, 'file')}. Open ${frontPage}.`);
    if (!source.job.scope.embeds)
      say('The job takes no pictures or styles, so those still point at the site. Crawl with --embeds.');
  });
}

export async function run(flags: ExportFlags, name: string): Promise<void> {
  if (flags.format === 'mirror') return exportMirror(flags, name);
  const out = flags.out === '-' ? undefined : flags.out;
  const implied = formatOf(out);
  const format = flags.format ?? (implied === 'pages' && (flags.type ?? flags.columns) ? 'records' : implied);
  if (!format)
    throw new GossamerError(
      'USAGE',
      `The name ${out} implies no format. Add --format with one of: ${FORMATS.join(', ')}.`,
    );
  if (formatOf(out) === 'csv' && format !== 'csv' && format !== 'history')
    say(
      `Warning: --format ${format} does not write CSV, whatever the file is called. Only --format csv and history do.`,
    );
  checkCorpusFlags(format, flags);
  if ((flags.title ?? flags.description) !== undefined && format !== 'wacz')
    throw new GossamerError('USAGE', `A ${format} export has no title or description. They are for --format wacz.`);
  if (out === '') throw new GossamerError('USAGE', '--out is empty. Give it the name of a file.');
  if ((format === 'warc' || format === 'wacz' || format === 'parquet') && !out && process.stdout.isTTY) {
    const file = `${name}.${format === 'warc' ? 'warc.gz' : format}`;
    throw new GossamerError('USAGE', `A ${format} export is binary. Add --out ${file}, or redirect it.`);
  }
  let [textless, incomplete] = [0, 0];
  const leftOut = { copies: 0, views: 0 };
  const options: ExportOptions = {
    ...flags,
    filename: out && basename(out),
    // A live line would get between the pages where those go to the terminal.
    onProgress: out || !process.stdout.isTTY ? showProgress('Read', 'URL') : undefined,
    onLeftOut: ({ reason }) => void leftOut[reason === 'copy' ? 'copies' : 'views']++,
    onTextless({ url, problem }) {
      textless++;
      say(`No text from ${url}: ${problem}.`);
    },
    onIncomplete({ url, problem }) {
      incomplete++;
      say(`Incomplete: ${url}: ${problem}.`);
    },
  };
  await withWholeRun(flags, name, async (backend, run) => {
    const source = await openExport(backend, run, options);
    if (run.state !== 'FINISHED') say(`Run ${run.run} of ${name} has not finished. This is what it has so far.`);
    if (format === 'records' && !hasRecords(source))
      say(`${name} extracts no records. Add "extract: product" to its job file, or try --format pages.`);
    if (!out) await toStdout(await exportContent(source, format));
    else if (format === 'markdown' && !flags.json && isFolder(out))
      await (await import('./markdown-folder.ts')).updateFolder(out, source);
    else say(`Wrote ${await toFile(out, await exportContent(source, format), () => !hasMetDamage(backend.blobs))}.`);
    if (process.stderr.isTTY) showLive('');
    if (describeLeftOut(leftOut)) say(`${describeLeftOut(leftOut)} --all keeps them.`);
    if (textless > 0) say(`${counted(textless, 'page')} gave no text.`);
    if (incomplete > 0) say(`${counted(incomplete, 'page is', 'pages are')} incomplete.`);
  });
}
