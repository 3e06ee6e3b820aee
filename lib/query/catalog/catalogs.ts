/** The catalogs that a server has open. Each is brought up to date in the background, so that a page shows at once. */
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { runCache } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import type { Job } from '../../job/schema.ts';
import { readRun, type Run } from '../../run/run.ts';
import { within } from '../../within.ts';
import { repairing } from '../database.ts';
import { type Catalog, openCatalog } from './catalog.ts';

export interface Catalogs {
  /** Waits up to `ms` for the catalog to hold the run as it is now. */
  of(run: Run, job: Job, ms?: number): Promise<{ catalog: Catalog; isWhole: boolean }>;
  /** Runs what reads a run's catalog. If that proves damaged, it is built again and the action is repeated. */
  reading<T>(run: Run, action: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

interface Opened {
  catalog: Catalog;
  /** The latest update, and whether it has yet to start. */
  updating: Promise<void>;
  isQueued: boolean;
}

const FILE = 'catalog.db';
const MOST_OPEN = 100;
const KEPT_ON_DISK = 4;
const USUAL_WAIT = 1000;

/** A job that runs every hour would otherwise leave a catalog for each run that was looked at. */
function removeOldest(folder: string, isOpen: (path: string) => boolean): void {
  const paths = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const unused = paths.filter((path) => !isOpen(path)).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const path of unused.slice(KEPT_ON_DISK)) rmSync(path, { recursive: true, force: true });
}

export function createCatalogs(backend: Backend): Catalogs {
  const opened = new LRUCache<string, Opened>({ max: MOST_OPEN, dispose: ({ catalog }) => catalog.close() });

  function open(run: Run, job: Job): Opened {
    const folder = runCache(backend, run);
    const known = opened.get(folder);
    if (known) return known;
    removeOldest(dirname(folder), (path) => path === folder || opened.has(path));
    const catalog = openCatalog(backend, job, join(folder, FILE));
    const entry = { catalog, updating: Promise.resolve(), isQueued: false };
    opened.set(folder, entry);
    return entry;
  }

  return {
    async of(run, job, ms = USUAL_WAIT) {
      const entry = open(run, job);
      // An update that is under way may have read the run before it changed, so one more always follows it.
      if (!entry.isQueued) {
        entry.isQueued = true;
        const update = async (): Promise<void> => {
          entry.isQueued = false;
          await entry.catalog.update(await readRun(backend, run));
        };
        entry.updating = entry.updating.then(update, update);
      }
      return { catalog: entry.catalog, isWhole: await within(ms, entry.updating) };
    },
    reading(run, action) {
      const folder = runCache(backend, run);
      return repairing(join(folder, FILE), action, () => opened.delete(folder));
    },
    async close() {
      const updates = [...opened.values()].map(({ updating }) => updating);
      opened.clear();
      await Promise.allSettled(updates);
    },
  };
}
