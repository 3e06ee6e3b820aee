/** Finds what a run's archive lacks, in one pass over its outcomes. */
import { Code, isEmbed, isGuess, isSeed, type Outcome } from '../../archive/outcome.ts';
import { breaksList, followsList } from '../../archive/lists.ts';
import { type Lack, verdictOf } from '../../archive/verdict.ts';
import type { MissingPart } from '../../browser/parts/part.ts';
import type { Admission } from '../../frontier/admission.ts';
import { isLoginUrl } from '../../pipeline/error-pages/login-pages.ts';
import { actionOf } from '../../scope/actions.ts';
import type { Refusal } from '../../scope/scope.ts';
import { isView } from '../../scope/shapes.ts';
import { CAUSES, type GapCounts } from './causes.ts';

export interface Gap extends Lack {
  url: string;
  /** A `part` is something that a page embeds. */
  kind: 'page' | 'part';
  /** The pages that embed it, or one that links to it. */
  pages: string[];
  /** It is a seed, or where one redirects. */
  seed?: true;
}

export interface GapFinder {
  /** Takes an outcome that has not been superseded. `unasked` are parts of it that the job did not look for. */
  enter(outcome: Outcome, unasked?: string[]): void;
  /** The ids of pages that may have an outcome which it had no room to remember. */
  undecided(): string[];
  /** `settled` are those of the undecided that have one. */
  gaps(settled?: Set<string>): Generator<Gap>;
}

export interface GapBounds {
  mostUrls: number;
  mostPages: number;
  /** Whether to list the pages that are only waiting for their turn. */
  withWaiting: boolean;
}

/** What became of a URL. A redirect's `lack` is that of its target, should that have no outcome. */
type UrlResult = { lack?: Lack; redirectsTo?: string };

/** A URL that pages name. Its `lack` holds if it has no outcome. */
type NamedUrl = Pick<Gap, 'url' | 'kind' | 'pages'> & { lack: Lack };

const STORED: UrlResult = {};
const UNFETCHED: Lack = { cause: 'unfetched', reason: 'the run has not come to it' };
const UNASKED: Lack = { cause: 'embeds-off', reason: 'scope.embeds is off' };
const UNFOLLOWED: Lack = { cause: 'nofollow', reason: 'the page that links to it, or the link, is marked nofollow' };
const OTHER_SITE: Lack = { cause: 'other-site', reason: 'its links lie outside the scope of the seed' };
const REDIRECT_LOOP: Lack = { cause: 'broken', reason: 'it redirects in a circle' };
const NO_TARGET: Lack = { cause: 'broken', reason: 'it redirects, but not to a web address' };
const EMPTY: Lack = { cause: 'broken', reason: 'its answer is empty' };
const MOST_REDIRECTS = 25;
const UNBOUNDED: GapBounds = { mostUrls: Infinity, mostPages: Infinity, withWaiting: true };

const isUnwanted = (refusal: Refusal | undefined): boolean =>
  refusal?.kind === 'outside' || refusal?.kind === 'excluded';

const lackOfRefusal = ({ kind, rule }: Refusal): Lack => ({
  cause: kind === 'outside' || kind === 'excluded' ? 'refused' : kind,
  reason: rule,
});

function lackOfPart({ cause, status, reason }: MissingPart): Lack {
  if (cause !== 'failed') return { cause: cause === 'limit' ? 'page-limit' : 'refused', reason };
  return { cause: status === 404 || status === 410 ? 'broken' : status === 401 ? 'login' : 'failed', reason };
}

/** A later page that fails, or is not found though its list named it, takes the rest of the list with it. */
const inList = (page: Outcome, lack: Lack): Lack =>
  CAUSES[lack.cause].isQuiet && followsList(page) && page.disposition !== 'disregarded' && breaksList(page)
    ? { ...lack, cause: 'list-cut' }
    : lack;

export function createGapFinder(admission: Admission, bounds = UNBOUNDED): GapFinder {
  const results = new Map<string, UrlResult>();
  const wanted = new Map<string, NamedUrl>();
  const own = new Map<string, Gap>();
  /** The pages at which redirects begin, as they are listed if those prove to be a loop. */
  const redirecting = new Map<string, Gap>();
  /** Most links of a page are those of the page before. */
  const judged = new Set<string>();
  let isWhole = true;

  function wantPage(from: Outcome, url: string, hop: string, lack = UNFETCHED): void {
    if (judged.has(url)) return;
    if (judged.size >= bounds.mostUrls) judged.clear();
    judged.add(url);
    const target = admission.identify(url);
    if (!target || results.has(target.id) || wanted.has(target.id) || wanted.size >= bounds.mostUrls) return;
    const refusal = admission.refusal(admission.step(from, target, hop));
    if (isUnwanted(refusal) || (!refusal && lack === UNFETCHED && !bounds.withWaiting)) return;
    wanted.set(target.id, { url, kind: 'page', pages: [from.url], lack: refusal ? lackOfRefusal(refusal) : lack });
  }

  function wantPart(page: Outcome, url: string, lack?: Lack): void {
    const target = admission.identify(url);
    // A beacon is no part worth having.
    if (!target || actionOf(url)) return;
    const known = wanted.get(target.id);
    if (known?.kind === 'part') {
      if (known.pages.length < bounds.mostPages && known.pages.at(-1) !== page.url) known.pages.push(page.url);
    } else if (known ?? wanted.size < bounds.mostUrls) {
      const refusal = lack ? undefined : admission.refusal(admission.step(page, target, 'E'));
      const otherwise = lack ?? (refusal ? lackOfRefusal(refusal) : UNFETCHED);
      wanted.set(target.id, { url, kind: 'part', pages: [page.url], lack: otherwise });
    }
  }

  function resultOf(outcome: Outcome, lack: Lack | undefined): UrlResult {
    const target = !lack && outcome.answer?.location ? admission.identify(outcome.answer.location) : undefined;
    // The browser may go on from a part's redirect to itself, which leaves a further outcome.
    if (!target || (target.id === outcome.id && outcome.kind === 'part')) return lack ? { lack } : STORED;
    const refusal = admission.refusal(admission.step(outcome, target, 'R'));
    return {
      redirectsTo: target.id,
      lack: refusal && lackOfRefusal({ ...refusal, rule: `it redirects to ${target.url}, and ${refusal.rule}` }),
    };
  }

  function lackAtEnd(id: string, otherwise: Lack | undefined, redirects = 0): Lack | undefined {
    const result = results.get(id);
    if (!result) return isWhole ? otherwise : undefined;
    if (!result.redirectsTo) return result.lack;
    return redirects > MOST_REDIRECTS
      ? REDIRECT_LOOP
      : lackAtEnd(result.redirectsTo, result.lack ?? UNFETCHED, redirects + 1);
  }

  /** A page that the site lacks is no loss unless it is a seed, and neither is one that the job does not want. */
  function isLoss(outcome: Outcome, { cause }: Lack): boolean {
    if (outcome.kind === 'sitemap') return !isGuess(outcome) && cause !== 'broken' && outcome.code !== Code.outOfScope;
    if (isEmbed(outcome)) return !isWhole || cause === 'damaged';
    if (isSeed(outcome)) return true;
    return cause !== 'broken' && (outcome.disposition !== 'disregarded' || !isUnwanted(admission.refusal(outcome)));
  }

  /** A seed's redirect is fetched wherever it leads, and the scope does not follow it to another site. */
  function hasLeftSite(page: Outcome): boolean {
    const isOwnLink = (link: string): boolean => link !== page.url && admission.identify(link)?.host === page.host;
    return (
      page.path !== '' &&
      admission.refusal({ ...page, path: 'L' })?.kind === 'outside' &&
      (page.links ?? []).some(isOwnLink)
    );
  }

  function lackOfSeed(outcome: Outcome, result: UrlResult): Lack | undefined {
    if (result.lack?.cause === 'refused') return result.lack;
    if (!result.redirectsTo && verdictOf(outcome).result === 'redirect') return NO_TARGET;
    if (!result.redirectsTo && !outcome.kind && outcome.answer?.bytes === 0 && !outcome.links?.length) return EMPTY;
    return hasLeftSite(outcome) ? OTHER_SITE : undefined;
  }

  function wantOutlinks(page: Outcome, unasked: string[]): void {
    const { kind, answer, links = [], next = [], embeds = [], unfollowed = [], missing = [] } = page;
    for (const part of missing) wantPart(page, part.url, lackOfPart(part));
    for (const part of embeds) wantPart(page, part);
    for (const part of unasked) wantPart(page, part, UNASKED);
    if (answer?.location && !kind && !isEmbed(page)) wantPage(page, answer.location, 'R');
    for (const { url, hop } of next) if (hop === 'L') wantPage(page, url, hop);
    for (const link of links) wantPage(page, link, kind ? 'M' : 'L');
    for (const link of unfollowed) wantPage(page, link, 'L', UNFOLLOWED);
  }

  return {
    enter(outcome, unasked = []) {
      const { url, kind, via, answer } = outcome;
      if (outcome.disposition === 'kept' || kind === 'robots' || kind === 'link') return;
      const id = kind === 'part' ? outcome.id.replace(/\.part$/, '') : outcome.id;
      const { lack } = verdictOf(outcome);
      const result = resultOf(outcome, lack);
      // What the browser got is stored, whatever became of the same URL in the frontier.
      if (results.size >= bounds.mostUrls) isWhole = false;
      else if (kind === 'part' ? !lack : results.get(id) !== STORED) results.set(id, result);
      if (kind === 'part') return;

      if (wanted.get(id)?.kind === 'page') wanted.delete(id);
      // A request's answer also stands for the links to its URL.
      const plain = (outcome.request ?? outcome.card) ? admission.identify(url)!.id : undefined;
      if (plain) wanted.delete(plain);
      if (plain && isWhole && !results.has(plain)) results.set(plain, STORED);
      const loss = (lack && inList(outcome, lack)) ?? (isSeed(outcome) ? lackOfSeed(outcome, result) : undefined);
      if (loss && isLoss(outcome, loss) && own.size < bounds.mostUrls)
        own.set(id, {
          url,
          kind: isEmbed(outcome) ? 'part' : 'page',
          ...loss,
          pages: via ? [via] : [],
          ...(!kind && isSeed(outcome) && { seed: true }),
        });
      else if (result.redirectsTo && !kind && !/[RE]$/.test(outcome.path) && isWhole)
        redirecting.set(id, {
          url,
          kind: 'page',
          ...REDIRECT_LOOP,
          pages: via ? [via] : [],
          ...(isSeed(outcome) && { seed: true }),
        });
      if (answer) wantOutlinks(outcome, unasked);
    },
    undecided: () => (isWhole ? [] : [...wanted].flatMap(([id, { kind }]) => (kind === 'page' ? id : []))),
    *gaps(settled) {
      for (const [id, gap] of redirecting) if (!wanted.has(id) && lackAtEnd(id, undefined) === REDIRECT_LOOP) yield gap;
      for (const [id, gap] of own) if (wanted.get(id)?.kind !== 'part' || !results.has(id)) yield gap;
      for (const [id, { url, kind, pages, lack: otherwise }] of wanted) {
        const lack = kind === 'part' ? lackAtEnd(id, otherwise) : settled?.has(id) ? undefined : otherwise;
        if (lack) yield { url, kind, ...lack, pages };
      }
    },
  };
}

/** Whether a gap is probably no page of its own: a site's view of itself, its login form, or a link that plainly acts. */
export function isUnlikely({ url, kind, cause, seed }: Gap): boolean {
  if (cause === 'action') return url.includes('?') || !['subscribes', 'votes'].includes(actionOf(url)!);
  if (cause === 'refused' && !seed && isLoginUrl(url)) return true;
  return (
    kind === 'page' &&
    ['nofollow', 'login', 'robots', 'unfetched', 'unimported', 'variant'].includes(cause) &&
    isView(url)
  );
}

/** For the closing summary. */
export function countGaps(gaps: Iterable<Gap>): GapCounts | undefined {
  const counts: GapCounts = {};
  for (const gap of gaps)
    if (!CAUSES[gap.cause].isQuiet && !isUnlikely(gap)) counts[gap.cause] = (counts[gap.cause] ?? 0) + 1;
  return Object.keys(counts).length > 0 ? counts : undefined;
}
