/**
 * The cost limit, granted to sessions in blocks as the page limit is. Most of a page's cost falls due only at its commit,
 * so no fetcher could tell from the others' reports what they have run up.
 */
import { costOf } from '../../backends/prices.ts';
import { finalCost, times, totalUsage, USAGE_OF } from '../../run/cost-model.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { createGrant } from './grant.ts';
import { createCostProjection } from './uncommitted-cost.ts';
import { grantOf, ungrantedDollars } from '../../run/limits.ts';
import { addTotals, type Run, type Totals } from '../../run/run.ts';

export interface CostBudget {
  /** How many of so many new turns there is money for. */
  turns(wanted: number): Promise<number>;
  /** Makes a visit once there is money for it. Returns what the visit does, or false if there will be none. */
  spend(visit: () => Promise<boolean>): Promise<boolean>;
  isSpent(): boolean;
  /** Whether the run has money left for another session. */
  allowsAnother(run: Run): boolean;
}

const DOLLARS_A_FIND = costOf(totalUsage(USAGE_OF.find));
const MOST_EXPECTED_FINDS = 100;
/** A turn is worth starting only if it can fetch a few pages. */
const DOLLARS_A_TURN = costOf(
  totalUsage(USAGE_OF.host, USAGE_OF.turn, times(4.5, totalUsage(USAGE_OF.page, USAGE_OF.newUrl))),
);

const UNLIMITED: CostBudget = {
  turns: async (wanted) => wanted,
  spend: (visit) => visit(),
  isSpent: () => false,
  allowsAnother: () => true,
};

/** A visit is taken to find as many URLs as the run's pages have so far. */
function dollarsAVisit({ counts }: Totals): number {
  const finds = counts.discovered / (counts.succeeded + 1);
  return DOLLARS_A_FIND * (1 + Math.min(finds, MOST_EXPECTED_FINDS));
}

export function createCostBudget(fetcher: Fetcher): CostBudget {
  const { backend, session, job } = fetcher;
  const cap = job.limits.cost;
  if (cap === undefined || !backend.peekUsage) return UNLIMITED;

  const projectTotals = createCostProjection(fetcher);
  const visits = new Set<Promise<unknown>>();
  const grant = createGrant(backend, session, {
    unit: 'dollars',
    initial: grantOf({}, cap),
    ungranted: (run) => ungrantedDollars(run, cap),
  });
  const dollarsARendering = fetcher.renderer ? costOf(totalUsage(USAGE_OF.rendering)) : 0;
  let spent = false;

  function balance(): number {
    const run = grant.run();
    const totals = addTotals(run.totals, projectTotals());
    const own = finalCost({ ...run, totals }) - finalCost(run);
    return grant.amount() - own - visits.size * (dollarsAVisit(totals) + dollarsARendering);
  }

  return {
    async turns(wanted) {
      while (!grant.isRefused() && balance() < wanted * DOLLARS_A_TURN) await grant.ask();
      return spent ? 0 : Math.max(0, Math.min(wanted, Math.floor(balance() / DOLLARS_A_TURN)));
    },
    async spend(visit) {
      while (!spent && balance() <= 0) {
        if (!grant.isRefused()) await grant.ask();
        else if (visits.size > 0) await Promise.race(visits);
        else spent = true;
      }
      if (spent) return false;
      const visiting: Promise<boolean> = visit().finally(() => visits.delete(visiting));
      visits.add(visiting);
      return visiting;
    },
    isSpent: () => spent || (grant.isRefused() && balance() < DOLLARS_A_TURN),
    allowsAnother: (run) => ungrantedDollars(run, cap) > 0,
  };
}
