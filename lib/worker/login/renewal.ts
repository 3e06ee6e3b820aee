/** Logs in once for all of a job's fetchers: one turn does it, and the others wait for its cookies. */
import { GossamerError } from '../../errors.ts';
import type { LoginSettings } from '../../job/login.ts';
import { LoginUnreachable } from '../../login/log-in.ts';
import { type LoginState, updateLoginState } from '../../login/state.ts';
import { LONGEST_SLEEP } from '../../run/politeness.ts';
import { failRun } from '../../run/run.ts';
import { DEFAULT_PATIENCE } from '../host/health.ts';
import type { OpenHost } from '../host/host.ts';
import { comeBackLater } from '../host/leases.ts';
import { mayFollowUp } from '../host/request.ts';
import { attemptLogin, LoginInterrupted, type LoginSession } from './attempt.ts';

/** A turn that has not finished by then is taken for dead. */
const LONGEST_LOGIN = 120_000;
const LONGEST_BACK_OFF = 300_000;

/** A site that has let us in before is waited for as any host in an outage is. */
function afterFault({ backend, job }: LoginSession, state: LoginState): LoginState | 'given-up' {
  const { retries, patience = DEFAULT_PATIENCE } = job.politeness;
  const now = backend.clock.now();
  const { faults = 0, faultySince = now } = state;
  if (faults >= retries && (state.logins === 0 || now - faultySince >= patience)) return 'given-up';
  return {
    ...state,
    holder: undefined,
    faults: faults + 1,
    faultySince,
    until: now + Math.min(1000 * 2 ** faults, LONGEST_BACK_OFF),
  };
}

/** The run ends, and until it has, nobody else tries. */
async function giveUp({ backend, session }: LoginSession, state: LoginState, reason: string): Promise<LoginState> {
  await failRun(backend, session.ref, reason);
  return { ...state, holder: undefined, until: backend.clock.now() + LONGEST_LOGIN };
}

async function loggedIn(
  own: LoginSession,
  host: OpenHost,
  login: LoginSettings,
  startUrl: string,
  state: LoginState,
): Promise<LoginState> {
  try {
    const landing = await attemptLogin(own, host, login, startUrl);
    return {
      ...landing,
      run: state.run,
      logins: state.logins + 1,
      at: own.backend.clock.now(),
      hasWorked: landing.isProven,
      needless: state.needless,
      memberPage: landing.memberPage ?? state.memberPage,
      isProven: landing.isProven ?? state.isProven,
    };
  } catch (error) {
    if (error instanceof LoginInterrupted) return { ...state, holder: undefined, until: undefined };
    if (error instanceof GossamerError && (error.code === 'BAD_JOB' || error.code === 'USAGE'))
      return giveUp(own, state, error.message);
    if (!(error instanceof LoginUnreachable)) throw error;
    const next = afterFault(own, state);
    return next === 'given-up' ? giveUp(own, state, `The login failed. ${error.message}.`) : next;
  }
}

/** Returns the state after a later login than number `logins`, or `undefined` if the turn must come back for it. */
export async function renewLogin(
  own: LoginSession,
  host: OpenHost,
  login: LoginSettings,
  startUrl: string,
  logins: number,
): Promise<LoginState | undefined> {
  const { throttle, facts } = host;
  const { store, clock } = own.backend;
  const { ref, id } = own.session;
  if (!(await throttle.open())) return undefined;
  // Only the first login comes before a URL's request, and can wait for another turn without undoing anything.
  const mayHurry = logins > 0 && mayFollowUp(facts, clock.now());
  if (throttle.nextAt - clock.now() > LONGEST_SLEEP && !mayHurry) {
    facts.delay = { ms: throttle.nextAt - clock.now(), cause: 'shared', until: throttle.nextAt };
    return undefined;
  }

  const holder = `${id} ${host.name}`;
  let state = await updateLoginState(store, ref, (old) =>
    old.logins > logins || (old.until ?? 0) > clock.now()
      ? undefined
      : { ...old, holder, until: clock.now() + LONGEST_LOGIN },
  );
  if (state.holder === holder && state.logins <= logins) {
    const next = await loggedIn(own, host, login, startUrl, state);
    state = await updateLoginState(store, ref, () => next);
  }
  return state.logins > logins ? state : void comeBackLater(own.backend, facts, false);
}
