/** The embedded back end: SQLite and a folder, shared by any number of processes. */
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GossamerError, isDiskFull } from '../../errors.ts';
import { systemClock } from '../clock.ts';
import type { InProcessBackend, RunRef, WorkListener } from '../ports.ts';
import { withStoredNames } from '../stored-names.ts';
import { noUsage } from '../usage.ts';
import { folderBlobs, sweepDrafts } from './blobs.ts';
import { connect, DATABASE_FILE, type SqliteConnection } from './database.ts';
import { guarded } from './faults.ts';
import { openLocks } from './locks.ts';
import { makeDataPrivate, PRIVATE_FOLDER } from './private.ts';
import { sqliteStore } from './store.ts';

export async function openLocal(folder: string, options: { create?: boolean } = {}): Promise<InProcessBackend> {
  const home = resolve(folder);
  if (options.create) {
    guarded(home, () => mkdirSync(home, PRIVATE_FOLDER));
  } else if (!existsSync(join(home, DATABASE_FILE))) {
    throw new GossamerError(
      'NOT_FOUND',
      `There is no crawl in ${home}. Start one with "gossamer crawl URL", or name another place with --data or --stack.`,
    );
  }
  guarded(home, () => makeDataPrivate(home));
  const locks = openLocks(home);
  let connection: SqliteConnection;
  try {
    connection = connect(home, locks);
  } catch (error) {
    // A crawl could store nothing anyway, and would keep out the command that makes room.
    if (options.create || !isDiskFull(error)) throw error;
    connection = connect(home, locks, true);
  }
  const listeners = new Set<WorkListener>();
  const wake = async (run: RunRef): Promise<void> => listeners.forEach((listener) => listener.wake(run));

  return {
    capabilities: { trustsSeeds: true, watchesInbox: false, hasQueryTables: false, browser: 'own' },
    jobLocks: { lock: (name) => locks.lock(`job ${name}`), isLocked: (name) => locks.isLocked(`job ${name}`) },
    cacheFolder: join(home, 'cache'),
    store: withStoredNames(sqliteStore(connection)),
    blobs: folderBlobs(home, connection.flush),
    tickets: { send: async (tickets) => listeners.forEach((listener) => listener.tickets(tickets)) },
    workflow: { start: wake, wake },
    clock: systemClock,
    pace: { lease: 30_000, poll: 100, commit: 10_000, tick: 500 },
    announce: async () => undefined,
    takeUsage: noUsage,
    async compact() {
      await sweepDrafts(home);
      connection.compact();
    },
    async writeUserTable(table, rows) {
      const { writeUserTable } = await import('../aws/user-table.ts');
      const client = (await import('../aws/store.ts')).dynamoClient();
      await writeUserTable(table, rows, client).finally(() => client.destroy());
    },
    listen(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async close() {
      listeners.clear();
      connection.close();
      locks.releaseAll();
    },
  };
}
