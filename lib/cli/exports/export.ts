import { basename } from 'node:path';
import type { Backend } from '../../backends/ports.ts';
import { runOf } from '../../controller/jobs/jobs.ts';
import { contentOf, hasRecords, jsonLines } from '../../exports/content.ts';
import { SMALLEST_CHUNK_SIZE } from '../../exports/corpus/rows.ts';
import { type Format, formatOf, FORMATS } from '../../exports/formats.ts';
import type { Output } from '../../exports/output.ts';
import { openReader } from '../../reader/run-reader.ts';
import { GossamerError } from '../../errors.ts';
import { changeHistory, changeHistoryCsv } from '../../report/products/history.ts';
import type { Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { toFile, toStdout } from '../destination.ts';
import { type RunFlags, withWholeRun } from '../job-run.ts';
import { say } from '../output.ts';
import type { CorpusFlags } from './corpus.ts';
import { hasMetDamage } from '../../archive/damage.ts';

interface ExportFlags extends RunFlags, CorpusFlags {
  format?: Format;
  out?: string;
  title?: string;
  description?: string;
}

const historyOf = (backend: Backend, run: Run, out: string | undefined): Output =>
  formatOf(out) === 'csv' ? changeHistoryCsv(backend, run) : jsonLines(changeHistory(backend, run));

function checkCorpusFlags(format: Format, { since, links, chunkSize }: CorpusFlags): void {
  const refuse = (message: string): never => {
    throw new GossamerError('USAGE', message);
  };
  if (chunkSize !== undefined && format !== 'chunks') refuse('--chunk-size goes with --format chunks.');
  if (chunkSize !== undefined && chunkSize < SMALLEST_CHUNK_SIZE)
    refuse(`--chunk-size must be at least ${SMALLEST_CHUNK_SIZE}.`);
  if (format === 'markdown' || format === 'chunks' || (since === undefined && links !== false)) return;
  refuse(`${links === false ? '--no-links' : '--since'} goes with --format markdown or chunks.`);
}

export async function run(flags: ExportFlags, name: string): Promise<void> {
  const out = flags.out === '-' ? undefined : flags.out;
  const format = flags.format ?? formatOf(out);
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
  if ((format === 'warc' || format === 'wacz') && !out && process.stdout.isTTY) {
    const file = `${name}.${format === 'warc' ? 'warc.gz' : format}`;
    throw new GossamerError('USAGE', `A ${format} export is binary. Add --out ${file}, or redirect it.`);
  }
  await withWholeRun(flags, name, async (backend, run) => {
    const [{ job }, reader] = await Promise.all([readSettings(backend, run.job), openReader(backend, run)]);
    if (run.state !== 'FINISHED') say(`Run ${run.run} of ${name} has not finished. This is what it has so far.`);
    if (format === 'records' && !hasRecords(reader, job)) {
      say(`${name} extracts no records. Add "extract: product" to its job file, or try --format pages.`);
    }
    if (flags.since !== undefined && (await runOf(backend, name, flags.since)).run > run.run) {
      throw new GossamerError('USAGE', `--since ${flags.since} is later than the run that is exported, ${run.run}.`);
    }
    if (format === 'markdown' || format === 'chunks') {
      return (await import('./corpus.ts')).exportCorpus(format, reader, job, out, flags);
    }

    const stem = out ? basename(out).replace(/(\.warc)?(\.gz)?\.cdxj?$/i, '') : name;
    const about = {
      job: name,
      run: run.run,
      contact: job.contact,
      date: run.startedAt,
      filename: `${stem}.warc.gz`,
      title: flags.title,
      description: flags.description,
    };
    const content = format === 'history' ? historyOf(backend, run, out) : contentOf(format, reader, about, job);
    if (!out) return toStdout(content);
    say(`Wrote ${await toFile(out, content, () => !hasMetDamage(backend.blobs))}.`);
  });
}
