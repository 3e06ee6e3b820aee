/** An export as a download. It is streamed, so its size does not matter. */
import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { damageWarnings, failingOnDamage } from '../../archive/damage.ts';
import type { Backend } from '../../backends/ports.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { formatNamed } from '../../exports/formats.ts';
import { inChunks, type Output } from '../../exports/output.ts';
import { exportContent, openExport, whyEmpty } from '../../operations/export.ts';
import type { Form } from '../settings/field.ts';
import { endingOf, givesNothing } from '../views/downloads.ts';
import { runPath } from '../views/paths.ts';
import { namedJob } from './controls.ts';

/** A download that fails midway is broken off, so that the browser does not take it for whole. */
export async function download(backend: Backend, form: Form, response: ServerResponse): Promise<void> {
  const format = formatNamed(form.format);
  const run = await openRun(backend, (await namedJob(backend, form)).name, Number(form.run) || undefined);
  /** A browser goes back to the downloads, which say why. */
  function sendNothing(why: string): void {
    if (!response.req.headers.accept?.includes('text/html'))
      throw new GossamerError('NOT_FOUND', `There is nothing to download. ${why}`);
    const location = `${runPath(run.name, run.run)}/downloads?empty=${format}#download-${format}`;
    response.writeHead(303, { location }).end();
  }
  const empty = whyEmpty(await openExport(backend, run), format);
  if (empty) return sendNothing(empty);
  // A browser keeps nothing of a download that fails, so damage that is known is told by the file's name.
  const isDamaged =
    (await damageWarnings(backend.blobs, format === 'history' ? { ...run, startedAt: 0 } : run)).length > 0;
  const stem = `${run.name}-run-${run.run}${run.state === 'FINISHED' ? '' : '-unfinished'}${isDamaged ? '-incomplete' : ''}`;
  const filename = stem + endingOf(format);
  const headers = {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${filename}"`,
  };
  const output = async (backend: Backend): Promise<Output> =>
    exportContent(await openExport(backend, run, { filename, json: true }), format);
  const content = isDamaged ? await output(backend) : failingOnDamage(backend, output);
  const chunks = inChunks(content);
  const first = await chunks.next();
  if (first.done) return sendNothing(givesNothing(run));
  response.writeHead(200, headers).write(first.value);
  await pipeline(chunks, response).catch(() => response.destroy());
}
