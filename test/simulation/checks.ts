/** The guarantees, judged from the table and the archive and not from the engine's own figures. */
import { openReader, rowsOf } from '../../lib/reader/run-reader.ts';
import { keys, partitions } from '../../lib/backends/layout.ts';
import { linesOf, stateOf } from '../../lib/frontier/state-batches.ts';

/** At PAUSED and FINISHED the run's counts must be those of its URLs' items. */
export function countFaults(table, run) {
  const states = partitions
    .urls(run.job)
    .flatMap((partition) => [...(table.partitions.get(partition)?.items.values() ?? [])])
    .map(({ value }) => JSON.parse(value))
    .map((url) => stateOf(url, linesOf(url.batch && table.get(keys.stateBatch(run.job, url.batch[0]))?.value)).state)
    .filter((state) => state.run === run.run && !state.kind);
  const settled = (disposition) =>
    states.filter(({ slot, result }) => !slot && result.disposition === disposition).length;
  const real = {
    discovered: states.length,
    succeeded: settled('succeeded'),
    failed: settled('failed'),
    disregarded: settled('disregarded'),
  };
  const faults = Object.entries(real)
    .filter(([name, count]) => run.totals.counts[name] !== count)
    .map(([name, count]) => `${run.state} with ${run.totals.counts[name]} ${name}, but the table has ${count}`);
  const waiting = states.filter(({ slot }) => slot);
  if (run.exit === 'FINISHED' && waiting.length > 0) faults.push(`FINISHED while ${waiting[0].url} waits`);
  return faults;
}

/** A finished run's export has each URL once. Unless a limit ended it, it has every one, with the right disposition. */
export async function exportFaults(storage, run, expected, limit) {
  const faults = [];
  const seen = new Set();
  let answered = 0;
  for await (const { url, disposition, answer } of rowsOf(await openReader(storage, run), (page) => page)) {
    if (seen.has(url)) faults.push(`${url} is exported twice`);
    seen.add(url);
    if (answer) answered++;
    if (disposition !== 'kept' && disposition !== expected.get(url))
      faults.push(`${url} ended as ${disposition}, not ${expected.get(url)}`);
  }
  if (answered !== run.totals.counts.pages)
    faults.push(`${answered} pages are exported and ${run.totals.counts.pages} counted`);
  if (run.exit === 'FINISHED_DOCUMENT_LIMIT') {
    if (answered !== limit) faults.push(`${answered} pages were fetched under a limit of ${limit}`);
  } else {
    if (run.exit !== 'FINISHED') faults.push(`it ended as ${run.exit}: ${run.reason}`);
    if (answered > limit) faults.push(`${answered} pages were fetched under a limit of ${limit}`);
    faults.push(...[...expected.keys()].filter((url) => !seen.has(url)).map((url) => `${url} was lost`));
  }
  return faults;
}
