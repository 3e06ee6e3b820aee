/** Stores and logs the fetches that have no place in the frontier: robots.txt, and the parts that a browser asks for. */
import { readBody } from '../../archive/bodies.ts';
import { unlessDamaged } from '../../archive/damage.ts';
import type { Entry, Outcome } from '../../archive/outcome.ts';
import { captureRecords } from '../../archive/warc.ts';
import { Document } from '../../document/document.ts';
import type { Response } from '../../fetch/exchange.ts';
import { MAX_ROBOTS_BYTES } from '../../fetch/robots.ts';
import { findLinks } from '../../pipeline/links/index.ts';
import { classify } from '../host/classify.ts';
import type { SideArchive } from '../host/host.ts';
import type { Timed } from '../host/throttle.ts';
import type { Fetcher } from '../loop/fetcher.ts';
import { answerOf, captureOf, withCapture } from './capture.ts';
import { draftOutcome } from './settle.ts';

const EMBED_TYPE = /^(image|font|video|audio)\/|mpegurl|^application\/dash|^text\/css$|javascript$/;

function embedsIn(url: string, response: Response): string[] {
  const file = new Document({ url, head: response, body: response.body, fetchedAt: 0, run: 0 });
  return findLinks(file, { embeds: true }).links.flatMap((link) => (link.hop === 'E' ? link.url : []));
}

export function sideArchiveOf(fetcher: Fetcher): SideArchive {
  const { backend, session, job, admission, committer, seen } = fetcher;
  const redactor = fetcher.member?.redactor;

  /** `withRequest` is the length of both its WARC records. */
  function add(entry: Entry & Pick<Outcome, 'post'>, sent: Timed, isFinal: boolean): [Outcome, withRequest: number] {
    const { disposition, code, reason } = classify(sent.exchange);
    const exchange = redactor?.exchange(sent.exchange) ?? sent.exchange;
    const base: Outcome = {
      ...entry,
      url: redactor?.text(entry.url) ?? entry.url,
      post: entry.post && { ...entry.post, query: redactor?.text(entry.post.query) ?? entry.post.query },
      disposition: isFinal ? disposition : 'retry',
      code,
      reason,
      step: 0,
      at: sent.at,
      ms: sent.ms,
    };
    if (exchange.kind !== 'response') return [draftOutcome(fetcher, base), 0];
    const capture = captureOf(base, exchange);
    const records = captureRecords(capture);
    const noted = { ...base, notes: exchange.notes.length > 0 ? exchange.notes : undefined };
    const outcome = withCapture(committer.draft().segment, { outcome: noted, records, answer: answerOf(capture) });
    return [draftOutcome(fetcher, outcome), records.response.length + records.request.length];
  }

  return {
    addRobots(page, url, redirects, sent, isFinal) {
      const entry = admission.step(page, admission.identify(url)!, 'P');
      return add({ ...entry, path: entry.path + 'R'.repeat(redirects), kind: 'robots' }, sent, isFinal)[0].record;
    },
    async readRobots(place) {
      const reading = readBody(backend.blobs, session.ref.job, place, { maxBytes: MAX_ROBOTS_BYTES + 1 });
      return (await unlessDamaged(reading))?.body.bytes();
    },
    addPart(page, { url, post }, sent) {
      const target = admission.identify(url);
      if (!target) return { embeds: [] };
      const entry = { ...admission.step(page, target, 'E'), id: `${target.id}.part`, kind: 'part', post } as const;
      const [{ answer, post: redacted }, withRequest] = add(entry, sent, true);
      if (!answer) return { embeds: [] };
      const { body, digest, status, type } = answer;
      const isEmbed = job.scope.embeds && !post && status === 200 && EMBED_TYPE.test(type);
      // What the browser got need not be fetched again as an embed.
      if (isEmbed) seen.add(target.id);
      return {
        stored: { ...body, digest, status, type, post: redacted, withRequest },
        embeds: isEmbed ? embedsIn(target.url, sent.exchange as Response) : [],
      };
    },
  };
}
