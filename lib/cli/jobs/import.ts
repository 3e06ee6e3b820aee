import type { Backend } from '../../backends/ports.ts';
import { GossamerError } from '../../errors.ts';
import { loadJobFile } from '../../job/file.ts';
import { formatSize } from '../../job/units.ts';
import { describeDamage } from '../../import/records.ts';
import { importArchives } from '../../operations/import.ts';
import { filledLines } from '../../pipeline/filled-fields.ts';
import { gapLines } from '../../report/check/causes.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { INTERRUPTED, onInterrupt } from '../interrupt.ts';
import { counted, printLine, say, showLive, showProgress } from '../output.ts';
import { problemReporter } from '../seeds/problems.ts';

export async function run(flags: Flags & { name?: string; job?: string }, files: string[]): Promise<void> {
  const definition = flags.job === undefined ? undefined : loadJobFile(flags.job, { needsSeeds: false });
  const name = flags.name ?? definition?.job.name;
  if (name === undefined)
    throw new GossamerError('USAGE', 'Say which job the files are for, with --name JOB or --job JOB.yaml.');
  const signal = onInterrupt('Stopping');

  async function importOn(backend: Backend): Promise<void> {
    const options = {
      definition,
      signal,
      onProgress: showProgress('Imported', 'capture'),
      onProblem: problemReporter(),
    };
    const summary = await importArchives(backend, files, name!, options);
    const { from, to, captures, seeds, damaged } = summary.imported;
    const { pages, parts = 0 } = summary.fetched;
    if (process.stderr.isTTY) showLive('');
    if (flags.json) await printLine(JSON.stringify(summary));
    const days = [...new Set([from, to].map((time) => time.slice(0, 10)))].join(' to ');
    const figures = [counted(pages, 'page'), counted(parts, 'part'), formatSize(summary.counts.bytes)].join(', ');
    const isWhole = summary.exit === 'FINISHED';
    say(
      `Run ${summary.run} of ${name} has ${isWhole ? '' : 'some of '}${counted(captures, 'capture')} from ${days}: ${figures}.`,
    );
    [...filledLines(summary.fields), ...gapLines(summary.gaps)].forEach(say);
    for (const warning of summary.warnings) say(`Warning: ${warning}`);
    for (const damage of damaged.slice(1)) say(describeDamage(damage));
    if (seeds > 0)
      say(`The job has gained ${counted(seeds, 'seed')}, which "${suggestion(flags, 'seeds', 'list', name!)}" shows.`);
    say(`Go on from it with: ${suggestion(flags, 'crawl', name!)}`);
    if (!isWhole || damaged.length > 0) process.exitCode = isWhole ? 1 : INTERRUPTED;
  }

  await withBackend(flags, importOn, { create: true }).catch((error: unknown) => {
    if (error !== signal.reason) throw error;
    process.exitCode = INTERRUPTED;
  });
}
