export interface Rate {
  perSecond: number;
  /** How long ago the count last moved. */
  ageMs: number;
}

/**
 * Follows a count that moves in steps, as it does with each commit. The rate is taken from step to step, so it does not
 * sink while the next is awaited. It is 0 once a whole window has passed without one.
 */
export function followRate(windowMs: number): (at: number, count: number) => Rate {
  const steps: { at: number; count: number }[] = [];
  return (at, count) => {
    if (count !== steps.at(-1)?.count) steps.push({ at, count });
    const last = steps.at(-1)!;
    while (steps.length > 2 && last.at - steps[0]!.at > windowMs) steps.shift();
    const [ms, ageMs] = [last.at - steps[0]!.at, at - last.at];
    return { perSecond: ms > 0 && ageMs <= windowMs ? (1000 * (count - steps[0]!.count)) / ms : 0, ageMs };
  };
}
