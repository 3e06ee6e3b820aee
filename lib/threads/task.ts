import type { Document } from '../document/document.ts';

/**
 * Work on a page that may move to another thread, whose program must list it. Its options and its result must survive
 * `structuredClone`.
 */
export interface Task<Options = never, Result = unknown> {
  name: string;
  /** Loads what the task needs, and returns the work itself. Only synchronous work may run on the main thread. */
  prepare(page: Document, options: Options): Promise<() => Result>;
}

/** What a task's work came to in a thread. */
export interface Ending {
  result?: unknown;
  error?: unknown;
}

export const task = <Options, Result>(
  name: string,
  prepare: Task<Options, Result>['prepare'],
): Task<Options, Result> => ({
  name,
  prepare,
});
