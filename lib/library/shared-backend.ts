/** A back end that is open only while something uses it, so that a program has nothing to close. */
import { resolve } from 'node:path';
import { openBackend, type Where } from '../backends/open.ts';
import type { Backend } from '../backends/ports.ts';
import { failingOnDamage } from '../archive/damage.ts';

export interface SharedBackend {
  use<T>(action: (backend: Backend) => Promise<T>): Promise<T>;
  /** It ends in an error if it had to pass over a damaged file. */
  stream<T>(
    source: (backend: Backend) => AsyncIterable<T> | Promise<AsyncIterable<T>>,
  ): AsyncGenerator<T, void, undefined>;
}

export function shareBackend({ data, stack }: Where, options?: { create?: boolean }): SharedBackend {
  // The program may change its working directory between two uses.
  const where = stack === undefined ? { data: resolve(data ?? 'gossamer-data') } : { data, stack };
  let opened: Promise<Backend> | undefined;
  let users = 0;

  function borrow(): Promise<Backend> {
    users++;
    return (opened ??= openBackend(where, options));
  }

  async function giveBack(): Promise<void> {
    if (--users > 0) return;
    const last = opened;
    opened = undefined;
    await (await last?.catch(() => undefined))?.close();
  }

  return {
    use: (action) => borrow().then(action).finally(giveBack),
    async *stream(source) {
      try {
        yield* failingOnDamage(await borrow(), source);
      } finally {
        await giveBack();
      }
    },
  };
}
