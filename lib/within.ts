import { setTimeout as sleep } from 'node:timers/promises';

/** Tells whether the work ends in time. It goes on either way. */
export const within = (ms: number, work: Promise<unknown>): Promise<boolean> =>
  Promise.race([work.then(() => true), sleep(ms, false, { ref: false })]);
