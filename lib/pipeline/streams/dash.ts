import { inheritAttributes, type Representation, stringToMpdXml, toPlaylists, type XmlElement } from 'mpd-parser';
import { MAX_LINKS } from '../links/references.ts';
import { BEST, LIVE_SECONDS, type Stream } from './stream.ts';

const childrenOf = (parent: XmlElement, name: string): XmlElement[] =>
  Array.from(parent.childNodes).filter(({ tagName }) => tagName === name);
const numberIn = (element: XmlElement, name: string): number => Number(element.getAttribute(name)) || 0;

/** Going down the list, one that is small enough wins by its size, and any other by a bandwidth that is within bounds. */
function bestOf(representations: XmlElement[]): XmlElement | undefined {
  let best: { element?: XmlElement; pixels: number; bandwidth: number } = { pixels: 0, bandwidth: 0 };
  for (const element of representations) {
    const [pixels, bandwidth] = [
      numberIn(element, 'width') * numberIn(element, 'height'),
      numberIn(element, 'bandwidth'),
    ];
    const isBetter =
      pixels > 0 && pixels <= BEST.pixels
        ? pixels > best.pixels
        : bandwidth > best.bandwidth && bandwidth <= BEST.bandwidth;
    if (isBetter) best = { element, pixels, bandwidth };
  }
  return best.element;
}

/** Where a replay tool makes no choice, the player may ask for any of them, so all stay. */
function dropOtherRenditions(mpd: XmlElement, type: string): void {
  const periods = childrenOf(mpd, 'Period');
  if (periods.length !== 1 || type !== 'application/dash+xml') return;
  for (const set of childrenOf(periods[0]!, 'AdaptationSet')) {
    const all = childrenOf(set, 'Representation');
    const best = bestOf(all);
    for (const other of all) if (best && other !== best) set.removeChild(other);
  }
}

/** A few bytes can promise billions of segments, which the parser would list one by one. */
function segmentsPromisedBy({ attributes, segmentInfo: { template, segmentTimeline } }: Representation): number {
  const { type, periodDuration, sourceDuration = 0 } = attributes;
  const seconds = type === 'dynamic' ? LIVE_SECONDS : (periodDuration ?? sourceDuration);
  const fitting = (ticks: number): number => (seconds * (template?.timescale ?? 1)) / ticks;
  if (segmentTimeline) return segmentTimeline.reduce((sum, { r = 0, d }) => sum + (r < 0 ? fitting(d) : r + 1), 0);
  return template?.duration === undefined ? 1 : fitting(template.duration);
}

export function readDash(text: string, url: string, { type, now }: { type: string; now: number }): Stream {
  const mpd = stringToMpdXml(text);
  const isLive = mpd.getAttribute('type') === 'dynamic';
  if (isLive) mpd.setAttribute('timeShiftBufferDepth', `PT${Math.min(LIVE_SECONDS, liveWindowOf(mpd))}S`);
  dropOtherRenditions(mpd, type);
  // Further `BaseURL`s are mirrors, to which a player turns only when the first fails.
  for (const base of Array.from(mpd.getElementsByTagName('BaseURL')))
    if (childrenOf(base.parentNode, 'BaseURL')[0] !== base) base.parentNode.removeChild(base);
  const { representationInfo } = inheritAttributes(mpd, { manifestUri: url, NOW: now });
  let room = MAX_LINKS;
  const taken = representationInfo.filter((one) => (room -= segmentsPromisedBy(one)) >= 0);
  const files = toPlaylists(taken).flatMap(({ attributes, segments = [] }) => {
    let seconds = 0;
    const first = isLive ? segments.findLastIndex(({ duration }) => (seconds += duration) > LIVE_SECONDS) + 1 : 0;
    if (segments.length === 0) return isLive ? [] : [attributes.baseUrl];
    return segments.slice(first).flatMap(({ map, resolvedUri }) => [map?.resolvedUri ?? resolvedUri, resolvedUri]);
  });
  const notes: Stream['notes'] = [];
  if (isLive) notes.push('live-stream');
  if (mpd.getElementsByTagName('ContentProtection').length > 0) notes.push('drm');
  if (taken.length < representationInfo.length) notes.push('bad-manifest');
  const folders = new Set([
    url,
    ...taken.map(({ attributes }) => attributes.baseUrl).filter((base) => base.endsWith('/')),
  ]);
  return { files: [...new Set(files)].filter((file) => !folders.has(file)), others: [], notes };
}

/** How many seconds back a live stream says that it keeps its segments. */
function liveWindowOf(mpd: XmlElement): number {
  const [found, hours = 0, minutes = 0, seconds = 0] =
    /^P(?:0[YMD])*T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/.exec(mpd.getAttribute('timeShiftBufferDepth') ?? '') ?? [];
  return found ? 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds) : Infinity;
}
