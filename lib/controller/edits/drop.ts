import { Code } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import { addOutcome, type Draft } from '../../run/draft.ts';
import { inSession } from '../../run/editing.ts';
import { updateHosts } from '../../frontier/hosts.ts';
import type { Run } from '../../run/run.ts';
import type { WorkerSession } from '../../run/session.ts';
import { allChunks, openChunks } from '../../frontier/queue-chunks.ts';
import type { Matcher } from '../../job/pattern.ts';
import type { Job } from '../../job/schema.ts';
import { readSettings } from '../../seeds/settings.ts';
import { refuseIfEnding } from '../lifecycle/requests.ts';
import { letLeaseRenew, setAside, URLS_A_COMMIT } from './session.ts';

const DELETED = { code: Code.deleted, reason: 'an operator deleted it from the frontier' };

/**
 * A host that sleeps until a deleted URL's date would keep the run open until then. Waking it is always safe: its
 * turn finds what is left, and its politeness lease keeps its delay.
 */
async function commitDrops({ store, clock }: Backend, session: WorkerSession, draft: Draft, job: Job): Promise<number> {
  const now = clock.now();
  const hosts = new Set([...draft.chunks.values()].map(({ host }) => host));
  if (hosts.size === 0) return 0;
  await updateHosts(store, session.ref, [...hosts], (host) =>
    host && (host.due ?? 0) > now ? { ...host, due: now } : undefined,
  );
  return (await session.commit(draft, job)).counts.disregarded;
}

/** Deletes the waiting URLs that match, and returns how many pages that was. A finished run stays finished. */
export async function dropUrls(backend: Backend, run: Run, matches: Matcher): Promise<number> {
  const { store, clock } = backend;
  const { job } = await readSettings(backend, run.job);
  const recall = createRecall(backend, run.job);
  const check = (now: Run): void => (now.state === 'FINISHED' ? undefined : refuseIfEnding(now));
  return inSession(backend, run, { kind: 'edit', operator: true, check }, async (session) => {
    let dropped = 0;
    let draft = session.draft(job);
    for await (const chunks of allChunks(store, run)) {
      for (const { host, name, waiting } of await openChunks(store, run, chunks)) {
        const matching = waiting.filter(({ value }) => matches(value.url));
        if (matching.length === 0) continue;
        for (const item of matching)
          addOutcome(draft, await setAside(recall, item.value, { ...DELETED, at: clock.now() }), item);
        const ids = waiting.filter((item) => !matching.includes(item)).map(({ value }) => value.id);
        draft.chunks.set(name, { host, name, ids });
      }
      await letLeaseRenew(backend);
      if (draft.settlements.length < URLS_A_COMMIT) continue;
      dropped += await commitDrops(backend, session, draft, job);
      draft = session.draft(job);
    }
    return dropped + (await commitDrops(backend, session, draft, job));
  });
}
