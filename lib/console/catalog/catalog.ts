/** A run's pages, links, records and changes as tables that can be filtered and paged. It reads each commit once. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type Commit, outcomeName } from '../../archive/commits.ts';
import { isGuess, type Outcome } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { slices } from '../../collections.ts';
import type { Job } from '../../job/schema.ts';
import { undecidedOf } from '../../reader/copies.ts';
import { inOrderOfTime, openReader, readerOf, type RunReader } from '../../reader/run-reader.ts';
import { findRun, isBeingDeleted, type Run } from '../../run/run.ts';
import { createIdentity } from '../../scope/url.ts';
import { type CatalogDatabase, openCatalogDatabase, type Row } from './database.ts';
import { changeEntries, pageEntry, partEntries, recordEntries, type Tokenizer, touchesOffer } from './entries.ts';

export interface Catalog extends Pick<CatalogDatabase, 'read' | 'close'> {
  tokenOf: Tokenizer;
  commits: Commit[];
  /** How much of the run the tables hold, from 0 to 1. */
  share: number;
  /** The price changes of this run and all later ones are in the tables. Absent until earlier runs have been read. */
  pricesSince?: number;
  /** Takes the run as it was just read. One call at a time. */
  update(run: Run): Promise<void>;
}

const PAGES_A_WRITE = 500;
const MOST_EARLIER_RUNS = 60;
const MOST_EARLIER_BYTES = 50_000_000;

type Statement = Parameters<CatalogDatabase['write']>[0][number];

function insertion(table: string, columns: string, rows: Row[]): Statement {
  const names = columns.split(', ');
  // `->` leaves JSON as it is written, with its escapes, so that any text comes back unharmed.
  const values = names.map((name, at) => `value ${name === 'data' ? '->' : '->>'} ${at}`).join();
  const lists = rows.map((row) => names.map((name) => row[name]));
  return [`INSERT OR REPLACE INTO ${table} (${columns}) SELECT ${values} FROM json_each(?)`, lists];
}

const LISTED = 'IN (SELECT value FROM json_each(?))';

const replacingChanges = (run: number, pages: string[], rows: Row[]): Statement[] => [
  [`DELETE FROM changes WHERE run = ${run} AND page ${LISTED}`, pages],
  insertion('changes', 'page, run, key, change, at, oldPrice, newPrice, words, data', rows),
];

const removal = (run: number, pages: string[]): Statement[] => [
  [`DELETE FROM pages WHERE name ${LISTED}`, pages],
  [`DELETE FROM records WHERE page ${LISTED}`, pages],
  ...replacingChanges(run, pages, []),
];

/** Writing the same pages again changes nothing, so a commit that was cut short is simply read anew. */
function pageStatements(run: number, outcomes: Outcome[], tokenOf: Tokenizer): Statement[] {
  const pages = outcomes.map((outcome) => pageEntry(outcome, tokenOf));
  // Everything in a first run is new, which is no news.
  const changes = run === 1 ? [] : outcomes.flatMap((outcome) => changeEntries(outcome, run));
  return [
    ...removal(run, outcomes.map(outcomeName)),
    insertion('pages', 'name, token, redirect, host, result, code, bytes, isUnchanged, isCheck, words, data', pages),
    [
      'INSERT INTO links (rowid, targets) SELECT number, value ->> 1 FROM json_each(?) CROSS JOIN pages ON name = value ->> 0',
      pages.map(({ name, targets }) => [name, targets]),
    ],
    insertion('records', 'page, key, gtin, part, seen, words, data', outcomes.flatMap(recordEntries)),
    ...replacingChanges(run, [], changes),
  ];
}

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
  const database = openCatalogDatabase(path);
  const tokenOf = createTokenizer(job);
  let reader: RunReader | undefined;
  const done = new Set(database.read<{ name: string }>('SELECT name FROM done').map(({ name }) => name));
  /** Commits with records that may prove to be copies. They are left out until the run stands still. */
  const undecided = new Set<string>();

  function finish(name: string): void {
    database.write([insertion('done', 'name', [{ name }])]);
    done.add(name);
  }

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
      database.write(pageStatements(run.run, some, tokenOf));
      await yieldToEventLoop();
    }
    const retries = outcomes.filter((page) => page.disposition === 'retry' && page.kind !== 'link' && !isGuess(page));
    database.write([
      ...removal(run.run, commit.retracts ?? []),
      insertion(
        'retries',
        'name, host, code',
        retries.map(({ host, code }, at) => ({ name: `${commit.segment} ${at}`, host, code })),
      ),
      insertion(
        'parts',
        'token, data',
        outcomes.flatMap((outcome) => partEntries(outcome, tokenOf)),
      ),
    ]);
    if (doubtful.size > 0) undecided.add(commit.segment);
    else finish(commit.segment);
  }

  async function enterPrices(earlier: RunReader): Promise<void> {
    for (const commit of earlier.commits.filter(({ changes }) => changes > 0)) {
      const pages = (await earlier.pagesOf(commit)).filter((page) => page.changes?.some(touchesOffer));
      const rows = (await earlier.withoutCopies(pages)).flatMap((page) =>
        changeEntries({ ...page, changes: page.changes!.filter(touchesOffer) }, earlier.run),
      );
      database.write(replacingChanges(earlier.run, pages.map(outcomeName), rows));
      await yieldToEventLoop();
    }
    finish(`run ${earlier.run}`);
  }

  /** Goes back run by run as far as its limits allow, and returns the last that it read. */
  async function enterEarlierPrices({ job, run }: Run): Promise<number> {
    let [since, bytes] = [run, 0];
    for (; since > 2 && run - since < MOST_EARLIER_RUNS; since--) {
      const earlier = await findRun(backend, { job, run: since - 1 });
      if (!earlier || isBeingDeleted(earlier)) break;
      const reader = await openReader(backend, earlier);
      for (const { changes, trailer } of reader.commits) bytes += changes > 0 ? trailer.offset : 0;
      if (bytes > MOST_EARLIER_BYTES) break;
      if (!done.has(`run ${earlier.run}`)) await enterPrices(reader);
    }
    return since;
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
