/** What a job's fetchers share about its login. It is a stored format: see docs/formats.md. */
import { keys } from '../backends/layout.ts';
import type { Store } from '../backends/ports.ts';
import { read, update } from '../backends/table.ts';
import type { Landing } from './log-in.ts';

export interface LoginState extends Landing {
  /** The run that the rest is about. Every run logs in anew. */
  run: number;
  /** How often it has logged in. */
  logins: number;
  /** When it last did. */
  at?: number;
  /** The site has shown that it took the password that time too. */
  hasWorked?: true;
  /** How many of those logins were made for a page that they left as it was. */
  needless?: number;
  /** The turn that is logging in. Nobody else may before `until`, which is also the wait after a fault. */
  holder?: string;
  until?: number;
  /** Tries in a row that did not reach the site, and when the first of them was. */
  faults?: number;
  faultySince?: number;
  /** The sites whose cookies the login set. */
  sites?: string[];
}

const ofRun = (stored: LoginState | undefined, run: number): LoginState =>
  stored?.run === run ? stored : { run, logins: 0 };

export const readLoginState = async (store: Store, job: string, run: number): Promise<LoginState> =>
  ofRun(await read<LoginState>(store, keys.login(job)), run);

export const updateLoginState = async (
  store: Store,
  { job, run }: { job: string; run: number },
  change: (state: LoginState) => LoginState | undefined,
): Promise<LoginState> =>
  ofRun(await update<LoginState>(store, keys.login(job), (old) => change(ofRun(old, run))), run);
