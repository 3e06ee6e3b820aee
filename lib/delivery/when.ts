/** What a sink's `when` lets through. Rules for fields were judged when the page was read, and events are judged here. */
import type { Storage } from '../archive/commits.ts';
import { outcomesOfUrl } from '../reader/url-history.ts';
import type { Outcome } from '../archive/outcome.ts';
import { type ChangeRow, changeRows } from '../archive/rows.ts';
import { keys } from '../backends/layout.ts';
import type { RunRef } from '../backends/ports.ts';
import type { Host } from '../frontier/hosts.ts';
import type { Rule } from '../job/alert-schema.ts';
import { rulesId } from '../pipeline/changes/rules.ts';
import { anyOf } from '../pipeline/matching.ts';
import type { Notice } from '../pipeline/plugins/define.ts';
import type { SinkConfig } from '../job/sink-schema.ts';
import { sinkId } from '../seeds/former-sinks.ts';
import type { Settings } from '../seeds/settings.ts';

const RUNS_LOOKED_BACK = 10;

/** The rules under which something was queued for a sink. `ids` name the verdicts in a change that are the sink's. */
export interface RulesInForce {
  when?: Rule[];
  ids: string[];
}

/** An edit of a sink's rules holds for what is found after it. Fetchers go on judging by the old ones for a moment. */
export function rulesInForce({ job, formerSinks = [] }: Settings, config: SinkConfig): (time: number) => RulesInForce {
  const idsOf = (sinks: { when?: Rule[] }[]): string[] => sinks.flatMap(({ when }) => (when ? rulesId(when) : []));
  const former = formerSinks.filter(({ successor }) => successor === sinkId(config));
  const retired = idsOf(former).filter((id) => !idsOf(job.sinks).includes(id));
  return (time) => {
    const { when } = former.find(({ until }) => time < until) ?? config;
    return { when, ids: [...new Set([...idsOf([{ when }]), ...retired])] };
  };
}

export const noticesFor = (rules: Rule[] | undefined, notices: Notice[]): Notice[] =>
  notices.filter((notice) => rules?.some(({ event }) => event === notice.event));

const wasUnread = ({ disposition, blocked, pageState }: Outcome): boolean =>
  !pageState && (disposition === 'failed' || disposition === 'kept' || blocked === true);

/** Returns a test of whether what a page adds is new to the site, and not only to us because of an outage. */
function arrivalTest(storage: Storage, { job, run }: RunRef): (page: Outcome) => Promise<boolean> {
  const { store } = storage;
  const hosts = new Map<string, boolean>();

  async function hasServed(host: string): Promise<boolean> {
    const earlier = Array.from({ length: Math.min(run - 1, RUNS_LOOKED_BACK) }, (_, back) => ({
      job,
      run: run - 1 - back,
    }));
    const runs = await store.get(earlier.map(keys.run));
    const items = await store.get<Host>(earlier.map((ref) => keys.host(ref, host)));
    return !runs.some(Boolean) || items.some((item) => item && item.value.facts.pages > item.value.facts.blocked);
  }

  return async ({ id, host, previous }) => {
    if (!hosts.has(host)) hosts.set(host, await hasServed(host));
    for await (const entry of outcomesOfUrl(storage, job, id, previous)) {
      if (entry.outcome.pageState) return true;
      if (!wasUnread(entry.outcome)) break;
      if (entry.run === 1) return false;
    }
    return hosts.get(host)!;
  };
}

/** Returns a function that gives the changes of some pages that meet a rule, each with the rules that it meets. */
export function alertFilter(
  storage: Storage,
  ref: RunRef,
  rules: Rule[],
  ids: string[],
): (pages: Outcome[]) => Promise<ChangeRow[]> {
  const events = rules.map(({ event, match }) => ({ event, applies: anyOf(match) }));
  const isArrival = arrivalTest(storage, ref);
  return async (pages) => {
    const passed: ChangeRow[] = [];
    for (const page of pages) {
      for (const [index, row] of changeRows(page).entries()) {
        const isAsked = events.some(({ event, applies }) => event === row.change && applies(row.url));
        const isEvent = isAsked && (row.change !== 'added' || (await isArrival(page)));
        const met = ids.map((id) => page.changes![index]!.met?.[id]).find(Boolean) ?? [];
        const alerts = [...met, ...(isEvent ? [{ rule: row.change }] : [])];
        if (alerts.length > 0) passed.push({ ...row, alerts });
      }
    }
    return passed;
  };
}
