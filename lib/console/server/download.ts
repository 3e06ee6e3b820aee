/** An export as a download. It is streamed, so its size does not matter. */
import type { Backend } from '../../backends/ports.ts';
import { runOf } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { contentOf, jsonLines } from '../../exports/content.ts';
import { corpusEntries } from '../../exports/corpus/pages.ts';
import { chunkRows, markdownRows } from '../../exports/corpus/rows.ts';
import { type Format, FORMATS } from '../../exports/formats.ts';
import type { Output } from '../../exports/output.ts';
import { openReader } from '../../reader/run-reader.ts';
import { changeHistoryCsv } from '../../report/products/history.ts';
import type { Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Form, jobOf } from './controls.ts';
import type { Reply } from './reply.ts';
import { damageWarnings, failingOnDamage } from '../../archive/damage.ts';

const ENDINGS: Partial<Record<Format, string>> = {
  csv: '.csv',
  history: '-history.csv',
  warc: '.warc.gz',
  cdxj: '.cdxj',
  wacz: '.wacz',
};

async function outputOf(backend: Backend, run: Run, format: Format, stem: string): Promise<Output> {
  if (format === 'history') return changeHistoryCsv(backend, run);
  const [{ job }, reader] = await Promise.all([readSettings(backend, run.job), openReader(backend, run)]);
  if (format === 'markdown') return jsonLines(markdownRows(corpusEntries(reader, job)));
  if (format === 'chunks') return jsonLines(chunkRows(corpusEntries(reader, job)));
  const about = { job: run.name, run: run.run, contact: job.contact, date: run.startedAt, filename: `${stem}.warc.gz` };
  return contentOf(format, reader, about, job);
}

export async function download(backend: Backend, form: Form): Promise<Reply> {
  const format = FORMATS.find((name) => name === form.format);
  if (!format) throw new GossamerError('USAGE', `The format must be one of: ${FORMATS.join(', ')}.`);
  const run = await runOf(backend, (await jobOf(backend, form)).name, Number(form.run) || undefined);
  // A browser keeps nothing of a download that fails, so damage that is known is told by the file's name.
  const isDamaged =
    (await damageWarnings(backend.blobs, format === 'history' ? { ...run, startedAt: 0 } : run)).length > 0;
  const stem = `${run.name}-run-${run.run}${run.state === 'FINISHED' ? '' : '-unfinished'}${isDamaged ? '-incomplete' : ''}`;
  const headers = {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${stem}${ENDINGS[format] ?? `-${format}.jsonl`}"`,
  };
  const output = (backend: Backend): Promise<Output> => outputOf(backend, run, format, stem);
  return { status: 200, headers, body: isDamaged ? await output(backend) : failingOnDamage(backend, output) };
}
