/** What an operator's edits share. */
import { carriedFrom, type Entry, entryOf, type Outcome } from '../../archive/outcome.ts';
import { type Recall, recallBefore } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import { GossamerError } from '../../errors.ts';
import { type Admission, createAdmission } from '../../frontier/admission.ts';
import { inSession } from '../../run/editing.ts';
import { type Run, updateRun } from '../../run/run.ts';
import type { WorkerSession } from '../../run/session.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import { loadRoots, type Settings } from '../../seeds/settings.ts';
import { refuseIfEnding } from '../lifecycle/requests.ts';
import { reopenRun } from '../lifecycle/start.ts';

export const URLS_A_COMMIT = 2000;

export const admissionOf = async ({ blobs, clock }: Backend, run: Run, settings: Settings): Promise<Admission> =>
  createAdmission(settings.job, await loadRoots(blobs, run.job, settings), clock.now());

const withoutStop = (run: Run): Run | undefined => run.retrying && { ...run, retrying: { since: run.retrying.since } };

/** For an edit that brings work, so a run that has finished is made a paused one first. */
export async function inOpenRun<T>(
  backend: Backend,
  run: Run,
  kind: 'add' | 'edit',
  action: (session: WorkerSession) => Promise<T>,
  triesLeft = 2,
): Promise<T> {
  if (run.state === 'FINISHED') await reopenRun(backend, run);
  // An added URL is wanted for itself, so the run no longer ends with its retry.
  else if (kind === 'add' && run.retrying?.isStopped) await updateRun(backend, run, withoutStop);
  let latest = run;
  const check = (now: Run): void => refuseIfEnding((latest = now));
  try {
    return await inSession(backend, run, { kind, operator: true, check }, action);
  } catch (error) {
    const hasJustFinished = error instanceof GossamerError && latest !== run && latest.state === 'FINISHED';
    if (!hasJustFinished || triesLeft === 0) throw error;
    return inOpenRun(backend, latest, kind, action, triesLeft - 1);
  }
}

/** The embedded store answers without returning to the event loop, where a session's lease is renewed. */
export const letLeaseRenew = ({ clock }: Backend): Promise<void> => clock.sleep(0);

/** The outcome of a URL that is set aside unfetched. What earlier runs knew of it goes on. */
export async function setAside(
  recall: Recall,
  state: Entry & Pick<UrlState, 'step' | 'before'>,
  why: Pick<Outcome, 'code' | 'at' | 'reason' | 'notes'>,
): Promise<Outcome> {
  const before = await recallBefore(recall, state);
  return {
    ...entryOf(state),
    disposition: 'disregarded',
    step: state.step,
    previous: state.before,
    ...why,
    ...carriedFrom(before),
  };
}
