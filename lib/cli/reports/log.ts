import { followCommits, openReader } from '../../reader/run-reader.ts';
import { logLines, LOGS } from '../../report/files/logs.ts';
import { isJobLocked } from '../../run/job-lock.ts';
import { suggestion } from '../command.ts';
import { type RunFlags, withRun } from '../job-run.ts';
import { printLine, say } from '../output.ts';
import { nameAmong } from './names.ts';

export async function run(flags: RunFlags & { follow?: boolean }, name: string, written = 'crawl'): Promise<void> {
  const log = nameAmong('log', LOGS, written);
  await withRun(flags, name, async (backend, run) => {
    if (flags.follow && run.state !== 'FINISHED' && !isJobLocked(backend, name))
      say(`No process is running ${name}. Waiting for: ${suggestion(flags, 'crawl', name)}`);
    const reader = await openReader(backend, run);
    const commits = flags.follow ? followCommits(backend, reader) : reader.commits;
    for await (const lines of logLines(reader, log, run.startedAt, commits)) {
      const texts = lines.flatMap(({ value, text }) => (flags.json ? (value ? JSON.stringify(value) : []) : text));
      if (texts.length > 0) await printLine(texts.join('\n'));
    }
  });
}
