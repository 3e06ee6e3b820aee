/** Leaves a run's logs and reports beside its WARC files. They can all be derived again, so giving up loses nothing. */
import type { Blobs } from '../../backends/ports.ts';
import { collect } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import { writeReportFiles } from '../../report/files/files.ts';
import { MANIFEST, manifestOf, reportFolder } from '../../report/files/manifest.ts';
import { updateRun } from '../../run/run.ts';
import { warn } from '../../run/warnings.ts';
import { queueRunNotices } from './notices.ts';
import { OutOfTime } from './out-of-time.ts';
import type { FinishTask } from './task.ts';

/** Hosts and seeds past this are not listed, so that the controller's memory is enough. */
const MOST_ROWS = 100_000;

async function firstLine(blobs: Blobs, name: string): Promise<string | undefined> {
  try {
    return (await blobs.get(name)).toString().split('\n')[0];
  } catch (error) {
    if (error instanceof GossamerError && error.code === 'NOT_FOUND') return undefined;
    throw error;
  }
}

/**
 * It gets what is left of two ticks. The manifest's first line says how far it has come,
 * so that it neither tries for ever nor takes the time of the tasks after it again.
 */
export const writeReports: FinishTask = async ({ backend, run, settings, mustStop }) => {
  const { blobs } = backend;
  const folder = reportFolder(run);
  const done = `# Run ${run.run} of ${run.name}, ending ${run.attempt}, ${run.totals.counts.discovered} URLs`;
  const begun = `${done}, unfinished`;
  const stage = await firstLine(blobs, folder + MANIFEST);
  if (stage === done) return true;

  const files: string[] = [];
  let hasCountedGaps = false;
  const putManifest = (heading: string): Promise<void> =>
    blobs.put(folder + MANIFEST, [Buffer.from([heading, ...manifestOf(files).lines, ''].join('\n'))]);
  const check = (): void => {
    if (mustStop()) throw new OutOfTime();
  };
  // A run that was continued has the files of its earlier ending.
  if (stage !== undefined && stage !== begun)
    await blobs.delete((await collect(blobs.list(folder))).map(({ name }) => name));
  try {
    await writeReportFiles({
      backend,
      run,
      settings,
      bounds: { rows: MOST_ROWS, check },
      onFile: (name) => void files.push(name),
      async onCounts({ gaps, fields }) {
        hasCountedGaps = true;
        if (gaps ?? fields ?? run.gaps ?? run.fields)
          await updateRun(backend, run, (run) => ({ ...run, gaps, fields }));
      },
      async onWarnings(warnings, notices) {
        await warn(backend, run, warnings, 'endWarnings');
        await queueRunNotices(backend, run, settings.job, notices);
      },
    });
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    if (stage !== begun) return putManifest(begun).then(() => false);
    await warn(backend, run, [
      'There was no time to store every log and report. "gossamer log" and "gossamer report" still give them.',
      ...(hasCountedGaps ? [] : ['There was no time to count what the run lacks. "gossamer check" lists it.']),
    ]);
  }
  await putManifest(done);
  return true;
};
