export interface Semaphore {
  /** Waits for a place, in order of arrival, and returns the way to give it back. An abort rejects with its reason. */
  acquire(signal?: AbortSignal): Promise<() => void>;
  /** How many hold a place or wait for one. */
  users(): number;
}

export function createSemaphore(places: number): Semaphore {
  const waiting = new Set<() => void>();
  let taken = 0;

  function release(): void {
    const [next] = waiting;
    if (next) next();
    else taken--;
  }

  return {
    users: () => taken + waiting.size,
    acquire: (signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const onAbort = (): void => {
          waiting.delete(admit);
          reject(signal!.reason as Error);
        };
        const admit = (): void => {
          waiting.delete(admit);
          signal?.removeEventListener('abort', onAbort);
          resolve(release);
        };
        if (taken < places) {
          taken++;
          return admit();
        }
        waiting.add(admit);
        signal?.addEventListener('abort', onAbort, { once: true });
      }),
  };
}
