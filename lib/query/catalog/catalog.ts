/** A run's pages, links, records and changes as tables that can be filtered and paged. It reads each commit once. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type Commit, outcomeName } from '../../archive/commits.ts';
import { isGuess } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { slices } from '../../collections.ts';
import type { Job } from '../../job/schema.ts';
import { undecidedOf } from '../../reader/copies.ts';
import { inOrderOfTime, openReader, readerOf, type RunReader } from '../../reader/run-reader.ts';
import { findRun, isBeingDeleted, type Run } from '../../run/run.ts';
import { createIdentity } from '../../scope/url.ts';
import { type IndexFile, openIndexFile } from '../database.ts';
import { changeEntries, partEntries, isRemembered, type Tokenizer } from './entries.ts';
import { CATALOG_SCHEMA, insertion, pageStatements, removal, replacingChanges, type Statement } from './tables.ts';

/** The price changes of this run and all later ones are in the tables. */
export interface PricesSince extends Pick<Run, 'run' | 'startedAt'> {
  /** The run before it is gone. Otherwise it lies past the catalog's limits. */
  followsDeleted: boolean;
}

export interface Catalog extends Pick<IndexFile, 'read' | 'close'> {
  tokenOf: Tokenizer;
  commits: Commit[];
  /** How much of the run the tables hold, from 0 to 1. */
  share: number;
  /** Absent until earlier runs have been read. */
  pricesSince?: PricesSince;
  /** Takes the run as it was just read. One call at a time. */
  update(run: Run): Promise<void>;
}

const PAGES_A_WRITE = 500;
const MOST_EARLIER_RUNS = 60;
const MOST_EARLIER_BYTES = 50_000_000;

function createTokenizer(job: Job): Tokenizer {
  const identify = createIdentity(job);
  const tokens = new LRUCache<string, string>({ maxSize: 20_000_000, sizeCalculation: (_, url) => 100 + url.length });
  return (url) => {
    const known = tokens.get(url);
    if (known) return known;
    const id = identify(url)?.id;
    const token = id && Buffer.from(id, 'base64url').toString('hex', 0, 8);
    if (token) tokens.set(url, token);
    return token;
  };
}

export function openCatalog(backend: Backend, job: Job, path?: string): Catalog {
  const database = openIndexFile(CATALOG_SCHEMA, path);
  const tokenOf = createTokenizer(job);
  let reader: RunReader | undefined;
  /** Commits with records that may prove to be copies. They are left out until the run pauses or ends. */
  const undecided = new Set<string>();

  const write = (statements: Statement[]): void =>
    database.write(() =>
      statements.forEach(([sql, list]) => list.length > 0 && database.rows(sql, JSON.stringify(list))),
    );

  async function enter(run: RunReader, commit: Commit, isStill: boolean): Promise<void> {
    const outcomes = inOrderOfTime(await run.outcomesOf(commit));
    const current = outcomes.filter((page) => (!page.kind || page.kind === 'link') && run.isCurrent(page));
    const distinct = await run.withoutCopies(current);
    const doubtful = undecidedOf(current, distinct);
    if (isStill) doubtful.clear();
    const shown = distinct.map((page) =>
      doubtful.has(page) ? { ...page, pageState: undefined, changes: undefined } : page,
    );
    for (const some of slices(shown, PAGES_A_WRITE)) {
      write(pageStatements(run.run, some, tokenOf));
      await yieldToEventLoop();
    }
    const errors = outcomes.flatMap((page, at) => {
      const { disposition, kind, host, code, ms } = page;
      if (disposition === 'failed' && !kind && ms !== undefined) return { name: outcomeName(page), host, code };
      const isRetry = disposition === 'retry' && kind !== 'link' && !isGuess(page);
      return isRetry ? { name: `${commit.segment} ${at}`, host, code } : [];
    });
    write([
      ...removal(run.run, commit.retracts ?? []),
      insertion('errors', 'name, host, code', errors),
      insertion(
        'parts',
        'token, data',
        outcomes.flatMap((outcome) => partEntries(outcome, tokenOf)),
      ),
    ]);
    if (doubtful.size > 0) undecided.add(commit.segment);
    else database.markDone([commit.segment]);
  }

  async function enterPrices(earlier: RunReader): Promise<void> {
    for (const commit of earlier.commits.filter(({ changes }) => changes > 0)) {
      const pages = (await earlier.pagesOf(commit)).filter((page) => page.changes?.some(isRemembered));
      const rows = (await earlier.withoutCopies(pages)).flatMap((page) =>
        changeEntries({ ...page, changes: page.changes!.filter(isRemembered) }, earlier.run),
      );
      write(replacingChanges(earlier.run, pages.map(outcomeName), rows));
      await yieldToEventLoop();
    }
    database.markDone([`run ${earlier.run}`]);
  }

  /** Goes back run by run as far as its limits allow, and returns the last that it read. */
  async function enterEarlierPrices(own: Run): Promise<PricesSince> {
    let [{ run, startedAt }, bytes] = [own, 0];
    while (run > 2 && own.run - run < MOST_EARLIER_RUNS) {
      const earlier = await findRun(backend, { job: own.job, run: run - 1 });
      if (!earlier || isBeingDeleted(earlier)) return { run, startedAt, followsDeleted: true };
      const reader = await openReader(backend, earlier);
      for (const { changes, trailer } of reader.commits) bytes += changes > 0 ? trailer.offset : 0;
      if (bytes > MOST_EARLIER_BYTES) break;
      if (!database.done().has(`run ${earlier.run}`)) await enterPrices(reader);
      ({ run, startedAt } = earlier);
    }
    return { run, startedAt, followsDeleted: false };
  }

  const catalog: Catalog = {
    read: database.read,
    close: database.close,
    tokenOf,
    commits: [],
    share: 0,
    async update(run) {
      reader ??= readerOf(backend, run);
      await reader.catchUp(run);
      const commits = (catalog.commits = reader.commits);
      const isStill = run.state === 'PAUSED' || run.state === 'FINISHED';
      const done = database.done();
      const pending = commits.filter(({ segment }) => !done.has(segment) && (isStill || !undecided.has(segment)));
      for (const [at, commit] of pending.entries()) {
        catalog.share = 1 - (pending.length - at) / commits.length;
        await enter(reader, commit, isStill);
      }
      catalog.share = 1;
      if (job.extract.length + job.valves.length > 0) catalog.pricesSince ??= await enterEarlierPrices(run);
    },
  };
  return catalog;
}
