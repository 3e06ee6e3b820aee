/** Notices a page that answers 200 and shows less of a member than the site has shown before. */
import { readDocument } from '../../archive/bodies.ts';
import { isEmbed, lastWholeOf, readableOf } from '../../archive/outcome.ts';
import type { Recall } from '../../archive/recall.ts';
import type { Blobs } from '../../backends/ports.ts';
import type { Document } from '../../document/document.ts';
import { type Spool, withSpool } from '../../fetch/body/spool.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import type { LoginSettings } from '../../job/login.ts';
import { AUDIENCE, type Audience, audienceOf } from '../../login/audience.ts';
import { isOn, type OpenHost } from '../host/host.ts';
import type { ReferencePage, ReferencePages } from './reference-pages.ts';

/**
 * A `teaser` is known to show less than a member got, and with `over` so do other pages. An `unsure` page only looks so,
 * and a login would tell. A `public` one looks so, though the session was alive afterwards.
 */
export type TeaserFinding = 'whole' | 'public' | 'unsure' | 'teaser' | 'over' | 'later';

export interface PageAsSeen {
  served: Document;
  shown: Document;
  entry: UrlState;
}

/** `landing` is the first page of any host that showed a member in this run. */
export type TeaserTest = (host: OpenHost, page: PageAsSeen, landing: string | undefined) => Promise<TeaserFinding>;

const DATA_TYPE = /json$|xml$|^text\/(?:csv|calendar|markdown|plain)$/;

/** A feed or an export may leave out what a stranger may not read, and has no controls that would show it. */
const isData = ({ head, type }: Document, entry: UrlState): boolean =>
  head.status === 200 && DATA_TYPE.test(type) && !isEmbed(entry);

export function teaserTest(
  blobs: Blobs,
  job: string,
  recall: Recall,
  references: ReferencePages,
  login: LoginSettings | undefined,
): TeaserTest {
  /** The hosts on which a cookie file's session is over. Nothing renews it, so they need not be asked again. */
  const expired = new Set<string>();

  /** A stored page that cannot be read is nothing to compare with. */
  async function lastAudience(entry: UrlState): Promise<Audience> {
    const before = await recall(entry.id, entry.before);
    const page = before && lastWholeOf(before);
    if (page?.status !== 200) return AUDIENCE.nobody;
    const read = async (spool: Spool) => audienceOf(await readDocument(blobs, job, readableOf(page), { spool }), login);
    return (await withSpool(read, { budget: null }).catch(() => undefined)) ?? AUDIENCE.nobody;
  }

  async function judge(host: OpenHost, page: ReferencePage, entry: UrlState, landing?: string): Promise<TeaserFinding> {
    const hasLostMark = async (): Promise<boolean> => page.shown < (await lastAudience(entry));
    // A host that has shown nothing yet is expected to be like the rest of its site.
    const best = await references.bestOf(host.name);
    const isBelowOthers = page.shown < best || (landing !== undefined && (!best || isOn(host, landing)));
    if (!isBelowOthers && !(await hasLostMark())) return 'whole';
    if (expired.has(host.name)) return 'teaser';

    const session = await references.check(host, landing);
    if (session === 'alive' || session === 'later') return session === 'alive' ? 'public' : session;
    if (session === 'unknown' && !(await hasLostMark())) return 'unsure';
    // The site may have changed how it marks its members.
    const isMembers = await references.beatsStranger(host, page);
    if (isMembers) return isMembers === 'later' ? isMembers : 'whole';
    if (!login && session === 'over') expired.add(host.name);
    return session === 'over' ? session : 'teaser';
  }

  async function judgeData(host: OpenHost, landing?: string): Promise<TeaserFinding> {
    if (expired.has(host.name)) return 'teaser';
    const session = await references.check(host, landing);
    return session === 'alive' ? 'public' : session === 'unknown' ? 'whole' : session;
  }

  return async (host, { served, shown, entry }, landing) => {
    const audience = audienceOf(shown, login);
    if (!audience) return isData(shown, entry) ? judgeData(host, landing) : 'whole';
    const page = {
      url: shown.url,
      shown: audience,
      served: served === shown ? audience : (audienceOf(served, login) ?? AUDIENCE.nobody),
    };
    if (audience === AUDIENCE.member) expired.delete(host.name);
    const finding = audience === AUDIENCE.member ? 'whole' : await judge(host, page, entry, landing);
    const isUsable = ['whole', 'public', 'unsure'].includes(finding) && audience > AUDIENCE.stranger;
    if (isUsable) await references.add(host.name, page);
    return finding;
  };
}
