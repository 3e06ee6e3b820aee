/** What only a site's pages taken together can show. */
import { basename } from 'node:path';
import type { Job } from '../../job/schema.ts';
import type { Notice } from '../../pipeline/plugins/define.ts';
import type { Gap } from '../check/gaps.ts';
import { type RunStatistics, type HostFigures, OTHERS } from '../files/run-statistics.ts';
import { counted, figure, hostName, someOf } from '../../wording.ts';

/** A few forbidden pages are part of any large site. */
export const refusesMuch = (blocked: number, answered: number): boolean => blocked > 0 && blocked * 10 >= answered;

const SEVERAL = 3;

const blocksUs = ({ blocked, answered, shutOut }: HostFigures): boolean =>
  shutOut > 0 || refusesMuch(blocked, answered);

const hasNewLayout = ({ vanished, withRecords }: HostFigures): boolean =>
  vanished > 0 && (vanished === withRecords || (vanished >= SEVERAL && vanished * 2 >= withRecords));

const hasLostAll = ({ removed, withRecords }: HostFigures): boolean => removed >= SEVERAL && withRecords === 0;

const isMostlyGone = (host: HostFigures): boolean =>
  host.gone >= Math.min(SEVERAL, host.answered || 1) && host.gone * 2 > host.answered && !hasLostAll(host);

const goneText = (hosts: string): string =>
  `Most pages of ${hosts} that the last run had are now "not found", or lead to its home page.`;

const lostFieldNotices = ({ hosts, lostFields }: RunStatistics): Notice[] =>
  [...lostFields]
    .filter(([key]) => hosts.has(key) && !hasNewLayout(hosts.get(key)!))
    .map(([key, fields]) => {
      const host = hostName(key);
      const text = `Pages of ${host} no longer give ${someOf([...fields])}: its layout may have changed. The last good values are kept.`;
      return { event: 'layout', host, text };
    });

/** Such a part is often the very news, as when "Sold out" goes, so each page is named however few they are. */
const vanishedPartNotices = ({ vanishedParts }: RunStatistics): Notice[] =>
  vanishedParts.map(({ host, url, fields }) => ({
    event: 'layout',
    host: hostName(host),
    url,
    text: `The watched part (${someOf(fields)}) is gone from ${url} or has moved in a new layout. Its last value is kept.`,
  }));

/** The host then needs no word of its own on them. */
const namesAllVanished = ({ vanishedParts }: RunStatistics, key: string, { vanished }: HostFigures): boolean =>
  vanished > 0 && vanishedParts.filter(({ host }) => host === key).length === vanished;

/** A module's fault is the user's to mend, and bad JSON or paging may cost a whole list. Another extractor's fault is that of one odd page, which `check` names. */
function moduleErrorsOf({ processors, firstErrors }: RunStatistics): string[] {
  return [...firstErrors]
    .filter(([valve]) => valve.includes('.') || valve === 'json' || valve === 'paginate')
    .map(([valve, { url, message }]) => {
      const { errors } = processors.get(valve)!;
      return `${basename(valve)} failed on ${errors === 1 ? url : `${counted(errors, 'page')}, such as ${url}`}: ${message}`;
    });
}

/** Seeds that fail or are blocked are told of with their hosts. */
export function seedWarningsOf(gaps: Gap[]): string[] {
  const seeds = gaps.filter(({ seed, cause }) => seed && (cause === 'broken' || cause === 'refused'));
  const [first] = seeds;
  if (!first) return [];
  const subject = first.pages.length > 0 ? `${first.url}, to which a seed redirects,` : `The seed ${first.url}`;
  const others = seeds.length > 1 ? ` Nor did ${counted(seeds.length - 1, 'other seed')}.` : '';
  return [`${subject} gave no page: ${first.reason}.${others}`];
}

/** Vanished records that are too few for a warning of their own are unread too. */
const unreadOf = (host: HostFigures): number => host.unread + (hasNewLayout(host) ? 0 : host.vanished);

/** Returns the kind of trouble, if most of a host's records could not be read. */
function unreadCauseOf(host: HostFigures): 'blocked' | 'failed' | undefined {
  if (host.unread === 0 || unreadOf(host) * 2 <= host.watched) return undefined;
  return host.turnedAway * 2 > unreadOf(host) ? 'blocked' : 'failed';
}

const UNREAD_CAUSES = { blocked: 'were refused or redirected', failed: 'failed' };

const watchedUnitOf = ({ texts, watched }: HostFigures): 'page' | 'record' => (texts === watched ? 'page' : 'record');

const unreadText = (subject: string, unit: 'page' | 'record', event: keyof typeof UNREAD_CAUSES): string =>
  unit === 'page'
    ? `${subject} could not be read, because they ${UNREAD_CAUSES[event]}. No change in them can be seen.`
    : `${subject} could not be read, because their pages ${UNREAD_CAUSES[event]}. The last good values are kept.`;

export const blockingText = (hosts: string): string =>
  `These hosts seem to block the crawler, with refusals or bot challenges: ${hosts}.`;

export function warningsOf(statistics: RunStatistics): string[] {
  const { hosts } = statistics;
  const about = (test: (host: HostFigures, key: string) => boolean, say: (hosts: string) => string): string[] => {
    const found = [...hosts].filter(([host, figures]) => host !== OTHERS && test(figures, host));
    found.sort(([, a], [, b]) => b.answered - a.answered);
    return found.length > 0 ? [say(someOf(found.map(([host]) => hostName(host))))] : [];
  };
  return [
    ...moduleErrorsOf(statistics),
    ...about(blocksUs, blockingText),
    ...about(isMostlyGone, goneText),
    ...[lostFieldNotices, vanishedPartNotices].flatMap((noticesIn) =>
      noticesIn(statistics)
        .slice(0, SEVERAL)
        .map(({ text }) => text),
    ),
    ...(['record', 'page'] as const).flatMap((unit) =>
      (['blocked', 'failed'] as const).flatMap((event) =>
        about(
          (host) =>
            watchedUnitOf(host) === unit && unreadCauseOf(host) === event && !(event === 'blocked' && blocksUs(host)),
          (names) => unreadText(`Most ${unit}s of ${names}`, unit, event),
        ),
      ),
    ),
    ...about(
      (host, key) => hasNewLayout(host) && !namesAllVanished(statistics, key, host),
      (names) => `Records vanished at once from ${names}: its layout may have changed. The last good ones are kept.`,
    ),
    ...about(
      ({ shells, answered }) => shells > 0 && shells * 20 >= answered,
      (names) =>
        `Pages of ${names} are empty until their scripts run. Crawl with --render auto to read them in a browser.`,
    ),
    ...about(
      ({ incomplete }) => incomplete > 0,
      (names) => `Some pages of ${names} were not rendered whole. The crawl log marks them render-incomplete.`,
    ),
    ...about(hasLostAll, (names) => `Every record of ${names} was removed at once: its layout may have changed.`),
  ];
}

function mainNoticeOf(host: string, figures: HostFigures, areNamed: boolean): Notice | undefined {
  const notice = (event: Notice['event'], text: string): Notice => ({ event, host, text });
  const { answered, failed, robots } = figures;
  if (blocksUs(figures))
    return notice('blocked', `${host} seems to block the crawler, with refusals or bot challenges.`);
  if (answered === 0 && failed === 0 && robots > 0)
    return notice('blocked', `${host} blocks the crawler in its robots file.`);
  if ((hasNewLayout(figures) && !areNamed) || hasLostAll(figures))
    return notice('layout', `Records vanished at once from ${host}, so its layout may have changed.`);
  return isMostlyGone(figures) ? notice('failed', goneText(host)) : undefined;
}

/** The same for each host by itself, with the hosts that gave nothing at all. */
function hostNoticesOf(statistics: RunStatistics): Notice[] {
  return [...statistics.hosts].flatMap(([key, figures]): Notice[] => {
    if (key === OTHERS) return [];
    const host = hostName(key);
    const [chief, event] = [
      mainNoticeOf(host, figures, namesAllVanished(statistics, key, figures)),
      unreadCauseOf(figures),
    ];
    const notices = chief ? [chief] : [];
    if (figures.answered === 0 && figures.failed > 0)
      notices.push({ event: 'failed', host, text: `Every page of ${host} failed.` });
    if (!event || notices.some((notice) => notice.event === event)) return notices;
    const unit = watchedUnitOf(figures);
    const subject = `${figure(unreadOf(figures))} of ${counted(figures.watched, unit)} of ${host}`;
    return [...notices, { event, host, text: unreadText(subject, unit, event) }];
  });
}

export const noticesOf = (statistics: RunStatistics): Notice[] => [
  ...moduleErrorsOf(statistics).map((text): Notice => ({ event: 'failed', text })),
  ...lostFieldNotices(statistics),
  ...vanishedPartNotices(statistics),
  ...hostNoticesOf(statistics),
];

/** A job that extracts and ends with no record has most likely a mistyped selector, pattern or filter. */
export function noRecordWarnings({ records, processors, types }: RunStatistics, job: Job): string[] {
  if (job.extract.length === 0 || records > 0 || types.size === 0) return [];
  const droppers = [...processors].filter(([, { dropped }]) => dropped > 0).map(([name]) => name);
  const paths = job.extract.flatMap((config) => (config.type === 'json' && config.each) || []);
  const unmatched = paths.length > 0 ? ` Nothing was found at ${someOf(paths)}.` : '';
  return droppers.length > 0
    ? [`No record is left after these filters: ${someOf(droppers)}. Check their fields and bounds.`]
    : [`No page gave a record.${unmatched} "gossamer extract" tries the extractors on a saved page.`];
}
