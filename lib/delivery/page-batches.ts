/** The batches of a sink that keeps a copy of a job's pages, each as one record with its title and Markdown. */
import type { Commit } from '../archive/commits.ts';
import { isFinal, isSeed, type Outcome } from '../archive/outcome.ts';
import type { RecordRow } from '../archive/rows.ts';
import { corpusEntries } from '../exports/corpus/pages.ts';
import { isPlainlyView } from '../exports/corpus/once.ts';
import { readerOf } from '../reader/run-reader.ts';
import type { Round } from './round.ts';
import type { Batches } from './sinks/sink.ts';

const isPage = ({ kind, disposition }: Outcome): boolean => !kind && isFinal(disposition);

export async function pageBatches(
  { backend, settings, run: { job, name } }: Round,
  run: number,
  commit: Commit,
): Promise<Batches> {
  const reader = readerOf(backend, { job, run }, [commit]);
  const pages = (await reader.fetchesOf(commit)).filter(isPage);
  const seeds = new Set(pages.filter(isSeed).map(({ url }) => url));
  return {
    pages: pages.map(({ url }) => ({ name: url, isProvisional: false })),
    async batchOf(indexes) {
      const ids = new Set(indexes.map((index) => pages[index]?.id));
      const only = (outcome: Outcome): boolean => isPage(outcome) && ids.has(outcome.id);
      const [records, retired]: [RecordRow[], string[]] = [[], []];
      for await (const entry of corpusEntries(reader, settings.job, { only })) {
        if (entry.is === 'removed' || (entry.is === 'page' && isPlainlyView(entry, seeds.has(entry.url))))
          retired.push(entry.url);
        else if (entry.is === 'page') records.push({ key: entry.url, type: 'page', ...entry.page });
      }
      return {
        id: `${commit.segment.replace('/', '-')}-${indexes[0]}-${indexes.length}`,
        job: name,
        run,
        records,
        changes: [],
        retired,
      };
    },
  };
}
