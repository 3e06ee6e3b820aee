/** Work that may outlast a request. The page shows without it, and takes it up at a later refresh. */
import { LRUCache } from 'lru-cache';
import { within } from '../../within.ts';

/** Returns the result for `version`, or while that is being worked out, the last for any version. */
export type Slowly = <T>(name: string, version: string, work: () => Promise<T>, ms?: number) => Promise<T | undefined>;

interface Task {
  version: string;
  running?: Promise<void>;
  result?: unknown;
}

const MOST_KEPT = 20;
const USUAL_WAIT = 1500;

export function createSlowWork(): Slowly {
  const tasks = new LRUCache<string, Task>({ max: MOST_KEPT });
  return async <T>(name: string, version: string, work: () => Promise<T>, ms = USUAL_WAIT) => {
    const known = tasks.get(name);
    const task = known && (known.running || known.version === version) ? known : { ...known, version };
    if (task !== known) {
      tasks.set(name, task);
      task.running = work().then(
        (result) => void Object.assign(task, { result, running: undefined }),
        (error: unknown) => {
          tasks.delete(name);
          throw error;
        },
      );
    }
    if (task.running) await within(ms, task.running);
    return task.result as T | undefined;
  };
}
