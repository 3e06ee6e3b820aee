/** Finishing what dead sessions left. */
import { readIndexUnlessDamaged } from '../archive/segment.ts';
import { keys } from '../backends/layout.ts';
import type { Backend, RunRef } from '../backends/ports.ts';
import { renamedPlan } from '../backends/stored-names.ts';
import { heldHosts, updateHosts } from '../frontier/hosts.ts';
import { type Plan, rollForward } from './roll-forward.ts';
import { addTotals, noTotals, readRun, type Run, type SessionEntry, type Totals } from './run.ts';
import { fenceSession, unlistSession, type SessionState } from './session.ts';
import { commitWithoutPlan } from './lost-plan.ts';

/** On AWS these are 15 minutes, which no function outlives. */
const LEASES_A_PROCESS = 20;

async function recover(backend: Backend, ref: RunRef, id: string, isDead: boolean): Promise<void> {
  const { clock, pace, blobs } = backend;
  const state = await fenceSession(backend, ref, id, isDead ? Infinity : clock.now());
  if (state && !state.fenced) return;
  let totals = state?.totals ?? noTotals();
  if (state?.pending) {
    const [trailer] = (await readIndexUnlessDamaged(blobs, ref.job, state.pending.trailer)) ?? [];
    const isGone = isDead || clock.now() > state.until + LEASES_A_PROCESS * pace.lease;
    const commit = trailer
      ? await rollForward(backend, ref, renamedPlan(JSON.parse(trailer) as Plan), state.pending)
      : await commitWithoutPlan(backend, ref, id, state.pending, isGone);
    if (!commit) return;
    totals = addTotals(totals, { counts: commit.counts });
  }
  await unlistSession(backend, ref, id, totals, state?.commits === 0);
}

/**
 * Makes hosts due whose holders are off the run's list. `crashed` names those that died without a word, perhaps of a page.
 * Returns how many hosts were held, abandoned or not.
 */
export async function freeAbandonedHosts(backend: Backend, ref: RunRef, crashed: string[] = []): Promise<number> {
  const held = await heldHosts(backend.store, ref);
  if (held.length === 0) return 0;
  // Read after the hosts: a session is listed before it claims, so a holder that is missing now has ended.
  const open = new Set((await readRun(backend, ref)).sessions.map(({ id }) => id));
  const abandoned = held.filter(({ value }) => !open.has(value.holder!));
  await updateHosts(
    backend.store,
    ref,
    abandoned.map(({ sort }) => sort),
    (host, index) => {
      if (!host || host.holder !== abandoned[index]!.value.holder) return undefined;
      const facts = { ...host.facts, crashes: host.facts.crashes + Number(crashed.includes(host.holder!)) };
      return { ...host, holder: undefined, due: backend.clock.now(), facts };
    },
    abandoned,
  );
  return held.length;
}

/**
 * Recovers the sessions whose leases have run out, and those that the caller knows to be dead. Returns the run as
 * it then stands.
 */
export async function recoverSessions(
  backend: Backend,
  run: Run,
  isDead: (session: SessionEntry) => boolean = () => false,
): Promise<Run> {
  const now = backend.clock.now();
  const states = await backend.store.get<SessionState>(run.sessions.map(({ id }) => keys.session(run, id)));
  const suspects = run.sessions.filter((session, index) => isDead(session) || (states[index]?.value.until ?? 0) <= now);
  if (suspects.length === 0) return run;
  for (const session of suspects) await recover(backend, run, session.id, isDead(session));
  const crashed = run.sessions.filter((_, index) => !states[index]?.value.fenced).map(({ id }) => id);
  await freeAbandonedHosts(backend, run, crashed);
  return readRun(backend, run);
}

/** The run's totals with those of its open sessions. They are exact when it has none. */
export async function liveTotals(backend: Pick<Backend, 'store'>, run: Run, except?: string): Promise<Totals> {
  const open = run.sessions.filter(({ id }) => id !== except);
  const states = await backend.store.get<SessionState>(open.map(({ id }) => keys.session(run, id)));
  // A session that has closed since the run was read has taken its totals there.
  if (states.includes(undefined)) {
    const later = await readRun(backend, run);
    if (later.wakeups !== run.wakeups) return liveTotals(backend, later, except);
  }
  return states.reduce((totals, state) => addTotals(totals, state?.value.totals ?? {}), run.totals);
}
