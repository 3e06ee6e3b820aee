/** An export as a download. It is streamed, so its size does not matter. */
import { damageWarnings, failingOnDamage } from '../../archive/damage.ts';
import type { Backend } from '../../backends/ports.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { type Format, formatNamed } from '../../exports/formats.ts';
import type { Output } from '../../exports/output.ts';
import { exportContent, openExport } from '../../operations/export.ts';
import { type Form, namedJob } from './controls.ts';
import type { Reply } from './reply.ts';

const ENDINGS: Partial<Record<Format, string>> = {
  csv: '.csv',
  history: '-history.csv',
  warc: '.warc.gz',
  cdxj: '.cdxj',
  wacz: '.wacz',
};

export async function download(backend: Backend, form: Form): Promise<Reply> {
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
  return { status: 200, headers, body: isDamaged ? await output(backend) : failingOnDamage(backend, output) };
}
