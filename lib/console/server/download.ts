/** An export as a download. It is streamed, so its size does not matter. */
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { damageWarnings, failingOnDamage } from '../../archive/damage.ts';
import type { Backend } from '../../backends/ports.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { type Format, formatNamed } from '../../exports/formats.ts';
import { inChunks, type Output } from '../../exports/output.ts';
import { exportContent, openExport } from '../../operations/export.ts';
import { type Form, namedJob } from './controls.ts';

const ENDINGS: Partial<Record<Format, string>> = {
  csv: '.csv',
  parquet: '.parquet',
  history: '-history.csv',
  warc: '.warc.gz',
  cdxj: '.cdxj',
  wacz: '.wacz',
};

/** A download that fails midway is broken off, so that the browser does not take it for whole. */
export async function download(backend: Backend, form: Form, response: ServerResponse): Promise<void> {
  const format = formatNamed(form.format);
  const run = await openRun(backend, (await namedJob(backend, form)).name, Number(form.run) || undefined);
  // A browser keeps nothing of a download that fails, so damage that is known is told by the file's name.
  const isDamaged =
    (await damageWarnings(backend.blobs, format === 'history' ? { ...run, startedAt: 0 } : run)).length > 0;
  const stem = `${run.name}-run-${run.run}${run.state === 'FINISHED' ? '' : '-unfinished'}${isDamaged ? '-incomplete' : ''}`;
  const filename = stem + (ENDINGS[format] ?? `-${format}.jsonl`);
  const headers = {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${filename}"`,
  };
  const output = async (backend: Backend): Promise<Output> =>
    exportContent(await openExport(backend, run, { filename, json: true }), format);
  const content = isDamaged ? await output(backend) : failingOnDamage(backend, output);
  await pipeline(inChunks(content), response.writeHead(200, headers)).catch(() => response.destroy());
}
