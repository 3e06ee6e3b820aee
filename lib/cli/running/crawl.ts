import type { Backend } from '../../backends/ports.ts';
import { runJob } from '../../operations/crawl.ts';
import { importNews } from '../../controller/inbox/inbox.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import { describeFailures } from '../../report/status/diagnosis.ts';
import { summaryOf } from '../../report/status/summary.ts';
import { suggestion, withBackend } from '../command.ts';
import { INTERRUPTED, onInterrupt } from '../interrupt.ts';
import { printLine, say } from '../output.ts';
import { problemReporter } from '../seeds/problems.ts';
import { closingLines } from './closing.ts';
import { type CrawlFlags, jobToCrawl } from './definition.ts';
import { watchProgress } from './progress.ts';
import { tuneV8 } from './v8.ts';

export async function run(flags: CrawlFlags, sources: string[]): Promise<void> {
  if (flags.detach && !flags.stack)
    throw new GossamerError('USAGE', '--detach needs --stack: on a laptop this process is the crawler.');
  const onCommit = tuneV8();
  const definition = await jobToCrawl(flags, sources);
  const { job } = definition;
  const signal = onInterrupt('Pausing');

  async function crawlOn(backend: Backend): Promise<void> {
    const progress = watchProgress(backend, flags);
    const ended = await runJob(backend, definition, {
      signal,
      fresh: flags.newRun,
      detach: flags.detach,
      onOutcome: progress.onOutcome,
      onCommit,
      onNotice: say,
      onProblem: problemReporter(),
      onImport: (done) => say(importNews(done)),
      onFault: (error) => say(`Cannot take the inbox: ${messageOf(error)}`),
      onStart({ run, how }) {
        if (!job.contact) say('Warning: sites cannot tell whom to ask about this crawl. Add --contact EMAIL.');
        if (job.limits.cost !== undefined && !flags.stack)
          say('Nothing is billed on this machine, so the cost limit applies only on a stack.');
        say(`${how === 'new' ? 'Starting' : 'Continuing'} run ${run.run} of ${run.name}.`);
        if (!flags.detach) progress.start(run);
      },
    }).finally(progress.stop);

    const summary = await summaryOf(backend, ended);
    if (flags.json) await printLine(JSON.stringify(summary));
    if (flags.detach) return say(`Watch it with: ${suggestion(flags, 'status', ended.name)}`);
    closingLines(flags, summary, job, await describeFailures(backend, ended)).forEach(say);
    if (ended.state !== 'FINISHED') process.exitCode = INTERRUPTED;
    else if (summary.failure) process.exitCode = 1;
  }

  await withBackend(flags, crawlOn, { create: true });
}
