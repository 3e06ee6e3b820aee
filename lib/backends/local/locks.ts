/** Locks between processes. Each is SQLite's lock on an empty file, which the system frees when its holder dies. */
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { codeOf } from '../../errors.ts';
import { guarded } from './faults.ts';
import { makePrivate, PRIVATE_FOLDER } from './private.ts';

const MUTEX_WAIT = 30_000;

export interface Locks {
  /** Returns the way to release the lock, or with `undefined` if it is held. */
  lock(name: string): (() => void) | undefined;
  isLocked(name: string): boolean;
  /** Runs a short action while no other process runs one. */
  exclusively<T>(action: () => T): T;
  releaseAll(): void;
}

export function openLocks(folder: string): Locks {
  const home = join(folder, 'locks');
  // Also keeps a holder from the garbage collector, which would free its lock.
  const held = new Set<Database.Database>();

  const take = (file: string, wait: number): Database.Database => {
    const holder = new Database(join(home, file));
    try {
      makePrivate(join(home, file));
      holder.exec(`PRAGMA busy_timeout = ${wait}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
      return holder;
    } catch (error) {
      holder.close();
      throw error;
    }
  };

  const tryToTake = (name: string): Database.Database | undefined => {
    try {
      return take(createHash('sha256').update(name).digest('hex').slice(0, 32), 0);
    } catch (error) {
      if (codeOf(error).startsWith('SQLITE_BUSY')) return undefined;
      throw error;
    }
  };

  const exclusively = <T>(action: () => T): T =>
    guarded(folder, () => {
      mkdirSync(home, PRIVATE_FOLDER);
      const mutex = take('gate', MUTEX_WAIT);
      try {
        return action();
      } finally {
        mutex.close();
      }
    });

  const release = (holder: Database.Database): void => {
    if (held.delete(holder)) holder.close();
  };

  return {
    exclusively,
    lock(name) {
      const holder = exclusively(() => tryToTake(name));
      if (!holder) return undefined;
      held.add(holder);
      return () => release(holder);
    },
    // Looking takes the lock for a moment. The gate hides that moment from everyone else.
    isLocked: (name) =>
      exclusively(() => {
        const holder = tryToTake(name);
        holder?.close();
        return !holder;
      }),
    releaseAll: () => held.forEach(release),
  };
}
