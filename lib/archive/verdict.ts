/** What an outcome comes to. The summary, `check`, `status`, notices, exports and the console all ask here. */
import { LINK_NOTES, type Note } from '../notes.ts';
import { someOf } from '../wording.ts';
import { Code, type Outcome } from './outcome.ts';

/**
 * `broken` is a URL that the site lacks, and `refused` one that may well exist, behind a login or a block. `skipped` was
 * kept out by a rule, and `kept` was carried past a run that did not reach it.
 */
export const RESULTS = ['stored', 'redirect', 'broken', 'refused', 'failed', 'skipped', 'kept'] as const;
export type Result = (typeof RESULTS)[number];

export type Cause =
  | 'damaged'
  | 'login'
  | 'challenge'
  | 'failed'
  | 'unavailable'
  | 'broken'
  | 'robots'
  | 'refused'
  | 'too-large'
  | 'truncated'
  | 'valve'
  | 'layout'
  | 'links-unread'
  | 'needs-browser'
  | 'text-unread'
  | 'crashed'
  | 'unrendered'
  | 'unpressed'
  | 'live'
  | 'drm'
  | 'list-cut'
  | 'nofollow'
  | 'other-site'
  | 'hops'
  | 'trap'
  | 'action'
  | 'account'
  | 'variant'
  | 'unfetched'
  | 'unimported'
  | 'too-deep'
  | 'page-limit'
  | 'embeds-off';

export interface Lack {
  cause: Cause;
  reason: string;
}

export interface Verdict {
  result: Result;
  /** Why the run has not got the page. A `stored` page has one if it was not read to its end. */
  lack?: Lack;
}

const REFUSALS = [401, 402, 403, 407, 429, 451, 999];

/** The notes that mean that a stored page is not all there, the gravest first. */
const PARTIAL: [Note, Cause, reason: string][] = [
  ['truncated', 'truncated', 'its download broke off'],
  ['truncated-coding', 'truncated', 'its compressed stream breaks off'],
  ['damaged-coding', 'truncated', 'its compression is damaged'],
  ['render-crash', 'crashed', 'it crashed its tab in every attempt'],
  ['out-of-memory', 'crashed', 'its scripts ran out of memory'],
  ['step-failed', 'unrendered', 'a step of render.steps failed'],
  ['wait-timeout', 'unrendered', 'what render.waitFor names never came'],
  ['unanswered', 'unrendered', 'one of its requests was never answered'],
  ['scroll-limit', 'unrendered', 'it was still growing when the scrolling ended'],
  ['click-limit', 'unrendered', 'its button was still there after the last press'],
  ['click-failed', 'unrendered', 'the form that its button posts was refused, or failed'],
  ['still-growing', 'unrendered', 'it was still growing when it was read'],
  ['render-incomplete', 'unrendered', 'the browser did not get all of it'],
  ['too-many-missing-parts', 'page-limit', 'it lacks more parts than can be listed'],
  ['load-more', 'unpressed', 'it has a button that loads more'],
  ['postback', 'unpressed', 'its later pages come only by posting its form'],
  ['bad-manifest', 'links-unread', "its video's manifest cannot be read to its end"],
  ['drm', 'drm', 'its video needs a licence to play'],
  ['live-stream', 'live', 'its video is live, and only the last ten minutes that it listed were taken'],
  ['empty-shell', 'needs-browser', 'it is empty until its scripts run'],
  ['text-unread', 'text-unread', 'its text was not found, or only in part'],
  ...LINK_NOTES.map((note): [Note, Cause, string] => [note, 'links-unread', `the crawl log notes ${note}`]),
];

const lacking = (result: Result, cause: Cause, reason: string): Verdict => ({ result, lack: { cause, reason } });

function withoutAnswer({
  kind,
  disposition,
  code,
  dropped,
  notes,
  reason = `it ended with code ${code}`,
}: Outcome): Verdict {
  if (notes?.includes('lost-record')) return lacking('failed', 'damaged', reason);
  if (disposition === 'failed') {
    if (kind !== 'link') return lacking('failed', 'failed', reason);
    return REFUSALS.includes(code) ? lacking('refused', 'challenge', reason) : lacking('broken', 'broken', reason);
  }
  if (notes?.includes('account')) return lacking('skipped', 'account', reason);
  if (notes?.includes('stale-variant')) return lacking('skipped', 'variant', reason);
  if (code === Code.forbiddenByRobots) return lacking('skipped', 'robots', reason);
  return lacking('skipped', code === Code.blockedByProcessor && !dropped ? 'too-large' : 'refused', reason);
}

/** Returns `undefined` if the server gave the page, or a redirect. */
function byAnswer({ answer, code, disposition, blocked, notes = [], pageState }: Outcome): Verdict | undefined {
  const status = answer?.status ?? code;
  const answered = `the server answered ${status}`;
  if (disposition === 'failed') return lacking('failed', blocked && status !== 429 ? 'challenge' : 'failed', answered);
  if (blocked || REFUSALS.includes(status))
    return lacking('refused', 'challenge', status < 400 ? 'a bot challenge stands in for the page' : answered);
  if (status >= 400) return lacking('broken', status === 404 || status === 410 ? 'broken' : 'refused', answered);
  if (notes.includes('soft-404')) return lacking('broken', 'broken', 'the page says that it does not exist');
  if (notes.includes('unavailable') && pageState)
    return lacking('failed', 'unavailable', 'an empty page or a notice of an outage stands in for it');
  return undefined;
}

/** What a stored page lacks. */
function unreadOf({ notes = [], errors, vanished, lostFields, renderProblem, reason }: Outcome): Lack | undefined {
  if (errors) return { cause: 'valve', reason: errors.map(({ valve, message }) => `${valve}: ${message}`).join('; ') };
  const [, cause, described] = PARTIAL.find(([note]) => notes.includes(note)) ?? [];
  if (cause ?? renderProblem) return { cause: cause ?? 'unrendered', reason: renderProblem ?? reason ?? described! };
  if (lostFields) return { cause: 'layout', reason: `it no longer gives ${someOf(lostFields)}` };
  return vanished && { cause: 'layout', reason: 'it no longer gives its records' };
}

/** For any outcome but an attempt that will be repeated. */
export function verdictOf(outcome: Outcome): Verdict {
  const { kind, disposition, answer, code, notes = [], reason } = outcome;
  if (notes.includes('delisted')) return lacking('skipped', 'refused', 'its list no longer leads to it');
  if (disposition === 'kept') return lacking('kept', 'unfetched', 'the run has not come to it');
  if (notes.includes('login') || answer?.status === 401) {
    const result = answer?.location ? 'redirect' : disposition === 'failed' ? 'failed' : 'refused';
    return lacking(result, 'login', reason ?? 'the site asks for a login');
  }
  const isChecked = kind === 'link' && disposition === 'succeeded';
  if (!answer && !isChecked) return withoutAnswer(outcome);
  const error = byAnswer(outcome);
  if (error) return error;
  const status = answer?.status ?? code;
  if (answer?.location || (status >= 300 && status !== 304)) return { result: 'redirect' };
  return { result: 'stored', lack: unreadOf(outcome) };
}

/** The causes for which a stored body is less than the page, so that it proves no change. */
export const isCutShort = ({ cause }: Lack): boolean => ['truncated', 'crashed', 'unrendered'].includes(cause);
