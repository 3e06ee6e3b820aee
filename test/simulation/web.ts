/** A small web on the virtual clock, which watches how it is treated. */
import { bodyFrom } from '../../lib/fetch/body/body.ts';

const QUIRKS = ['flaky', 'broken', 'busy', 'forbidden', 'bounce', 'slow', 'dropped'];
const HEAD = Buffer.from('HTTP/1.1 200 OK\r\n\r\n');

export function responseOf(status, text = '', headers = {}) {
  const body = bodyFrom(Buffer.from(text));
  const lists = Object.fromEntries(
    Object.entries({ 'content-type': 'text/html', ...headers }).map(([name, value]) => [name, [value]]),
  );
  return {
    kind: 'response',
    status,
    type: 'text/html',
    headers: lists,
    requestHead: HEAD,
    responseHead: HEAD,
    payload: body,
    body,
    notes: [],
  };
}

/** A few hosts are large enough for their URLs' items to be read by a query. */
const enlarged = (size) => (size > 75 ? 4 * size : size);

export function generateWeb(dice) {
  const hosts = Array.from({ length: dice.between(1, 4) }, (_, number) => ({
    name: `h${number}.site${number % 2}.example`,
    size: dice.chance(0.03) ? enlarged(dice.between(40, 80)) : dice.between(1, 8),
    crawlDelay: dice.chance(0.2) ? dice.pick([0.5, 2, 14]) : undefined,
    isDead: number > 0 && dice.chance(0.08),
  }));
  const pages = new Map();
  const urlOf = (host, number) => `http://${host.name}/${number}`;
  for (const host of hosts) {
    for (let number = 0; number < host.size; number++) {
      const near = [number + 1, 2 * number + 1, dice.between(0, number)]
        .filter((next) => next < host.size)
        .map((next) => urlOf(host, next));
      const far = Array.from({ length: dice.between(0, 3) }, () => dice.pick(hosts)).map((other) =>
        urlOf(other, dice.between(0, other.size - 1)),
      );
      const quirk = number > 0 && dice.chance(0.15) ? dice.pick(QUIRKS) : undefined;
      pages.set(urlOf(host, number), { host, number, quirk, links: [...near, ...far] });
    }
  }
  return { hosts, pages };
}

/** What must become of every URL that the seeds lead to. */
export function expectedDispositions({ pages }, seeds) {
  const dispositions = new Map();
  for (const waiting = [...seeds]; waiting.length > 0;) {
    const url = waiting.pop();
    if (dispositions.has(url)) continue;
    const { host, quirk, links } = pages.get(url);
    dispositions.set(
      url,
      host.isDead || quirk === 'broken' ? 'failed' : quirk === 'forbidden' ? 'disregarded' : 'succeeded',
    );
    if (dispositions.get(url) === 'succeeded') waiting.push(...links);
  }
  return dispositions;
}

/** `judge(job)` hears of each request as it arrives. */
export function serveWeb({ hosts, pages }, { time, dice, fail, judge }) {
  const requests = [];
  const inFlight = new Set();
  const last = new Map();
  const counts = new Map();

  function answer(url, host, headers, nth) {
    if (host.isDead) return { kind: 'failure', cause: 'cannot-connect', reason: 'refused' };
    const page = pages.get(url);
    if (!page) {
      const forbidden = [...pages.values()].filter((page) => page.host === host && page.quirk === 'forbidden');
      const lines = [
        ...forbidden.map(({ number }) => `Disallow: /${number}$`),
        ...(host.crawlDelay ? [`Crawl-delay: ${host.crawlDelay}`] : []),
      ];
      return lines.length > 0 ? responseOf(200, ['User-agent: *', ...lines].join('\n')) : responseOf(404);
    }
    if (page.quirk === 'forbidden') fail(`asked for ${url}, which robots.txt forbids`);
    if (page.quirk === 'broken' || (page.quirk === 'flaky' && nth === 1)) return responseOf(503);
    if (page.quirk === 'busy' && nth === 1) return responseOf(429, '', { 'retry-after': '20' });
    if (page.quirk === 'dropped' && nth === 1) return { kind: 'failure', cause: 'connection-lost', reason: 'reset' };
    if (page.quirk === 'bounce' && nth === 1)
      return responseOf(302, '', { location: url, 'set-cookie': `c${page.number}=${host.name}` });
    if (headers?.['if-none-match']) return responseOf(304);
    return responseOf(200, page.links.map((link) => `<a href="${link}">a</a>`).join(''), { etag: '"1"' });
  }

  const fetch = (process, job, { url, headers, signal }) =>
    new Promise((resolve) => {
      const host = hosts.find(({ name }) => name === new URL(url).hostname);
      const isSlow = pages.get(url)?.quirk === 'slow';
      const delay = Math.max(job.politeness.delay ?? 1000, pages.has(url) ? (host.crawlDelay ?? 0) * 1000 : 0);
      const request = {
        job: job.name,
        url,
        host,
        delay,
        isProbe: headers?.range !== undefined,
        group: job.politeness.groupBy === 'domain' ? host.name.slice(3) : undefined,
      };
      for (const key of [host, request.group]) {
        const before = key && last.get(key);
        if (before && inFlight.has(before)) fail(`${url} was asked for while ${before.url} was in flight`);
        else if (before && time.now() - before.end < before.delay)
          fail(`${url} came ${time.now() - before.end} ms after ${before.url}, not ${before.delay}`);
        last.set(key, request);
      }
      judge(job.name, url);
      requests.push(request);
      inFlight.add(request);
      process.isInSlowRequest = (process.isInSlowRequest ?? 0) + isSlow;

      const end = (exchange) => {
        if (!inFlight.delete(request)) return;
        request.end = time.now();
        process.isInSlowRequest -= isSlow;
        process.onDeath.delete(hangUp);
        signal.removeEventListener('abort', hangUp);
        process.resume(() => resolve(exchange));
      };
      const hangUp = () => end({ kind: 'failure', cause: 'aborted', reason: 'aborted' });
      process.onDeath.add(hangUp);
      signal.addEventListener('abort', hangUp);
      time.after(isSlow ? dice.between(10_000, 55_000) : dice.between(5, 400), () => {
        if (!inFlight.has(request)) return;
        const nth = counts
          .set(`${job.name} ${url}`, (counts.get(`${job.name} ${url}`) ?? 0) + 1)
          .get(`${job.name} ${url}`);
        end(answer(url, host, headers, nth));
      });
    });

  const createClient = (process, { job }) => ({
    fetch: (request) => fetch(process, job, request),
    resolve: async () => undefined,
    close: async () => undefined,
  });
  return { requests, inFlight, createClient };
}
