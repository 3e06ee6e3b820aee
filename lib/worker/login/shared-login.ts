/** The run's login as one fetcher knows it. Any fetcher may replace it at any time. */
import { rootOf } from '../../frontier/admission.ts';
import type { Entry } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import type { LoginSettings } from '../../job/login.ts';
import { showsMember } from '../../login/signs.ts';
import { type LoginState, readLoginState, updateLoginState } from '../../login/state.ts';
import type { OpenHost } from '../host/host.ts';
import type { Jars } from '../host/jars.ts';
import type { LoginSession } from './attempt.ts';
import { renewLogin } from './renewal.ts';

export interface SharedLogin {
  settings: LoginSettings | undefined;
  state(): LoginState;
  /** Takes in what other fetchers have stored. Returns false if the turn must end while one of them is logging in. */
  refresh(host: OpenHost): Promise<boolean>;
  /** Gets a later login than number `logins`. Returns false if the turn must come back for it. */
  renew(host: OpenHost, entry: Entry, logins: number): Promise<boolean>;
  countNeedless(): Promise<void>;
  noteMemberPage(page: Document, isAfterDenial: boolean): Promise<void>;
}

export function openSharedLogin(
  own: LoginSession,
  jars: Jars,
  settings: LoginSettings | undefined,
  onAdopted: (state: LoginState) => void,
): SharedLogin {
  const { store, clock, pace } = own.backend;
  const { ref } = own.session;
  let state: LoginState = { run: ref.run, logins: 0 };

  async function adopt(newer: LoginState): Promise<void> {
    await jars.refresh(newer.sites ?? []);
    onAdopted(newer);
    if (newer.logins >= state.logins) state = newer;
  }

  return {
    settings,
    state: () => state,
    // A login ends the old session, and stores its cookies, before it is counted.
    async refresh({ signals: { stop } }) {
      while (!stop.aborted) {
        const stored = await readLoginState(store, ref.job, ref.run);
        if (!stored.holder || stored.until! <= clock.now()) return adopt(stored).then(() => true);
        await clock.sleep(pace.poll, stop);
      }
      return false;
    },
    async renew(host, entry, logins) {
      const renewed = await renewLogin(own, host, settings!, rootOf(entry), logins);
      if (renewed) await adopt(renewed);
      return renewed !== undefined;
    },
    async countNeedless() {
      const { needless } = await updateLoginState(store, ref, (old) => ({ ...old, needless: (old.needless ?? 0) + 1 }));
      state = { ...state, needless };
    },
    async noteMemberPage(page, isAfterDenial) {
      const { hasWorked } = state;
      if (!settings || page.head.status !== 200 || (hasWorked && (state.memberPage || !page.isHtml))) return;
      const url = showsMember(page, settings) ? page.url : undefined;
      if (!url && (hasWorked || !isAfterDenial)) return;
      const proof = { isProven: true, hasWorked: true } as const;
      const stored = await updateLoginState(store, ref, (old) => ({
        ...old,
        ...proof,
        memberPage: old.memberPage ?? url,
      }));
      state = { ...state, ...proof, memberPage: stored.memberPage };
    },
  };
}
