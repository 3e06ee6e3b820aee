/** Keeps requests within a service's rate limit. */

/** After a `burst` of requests, one is allowed `every` so many milliseconds. */
export interface RateLimit {
  burst: number;
  every: number;
}

/** `restedAt` is when the whole burst is allowed again. Returns how long a request must wait, and that time after it. */
export function reserve(
  { burst, every }: RateLimit,
  restedAt: number,
  now: number,
): { wait: number; restedAt: number } {
  const after = Math.max(restedAt, now) + every;
  return { wait: Math.max(0, after - burst * every - now), restedAt: after };
}
