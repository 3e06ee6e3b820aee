/** A site for members on the virtual clock, whose hosts share one session. */
// The engine loads these on first use, which would take real time while the virtual clock ran on.
import '../../lib/fetch/cookies.ts';
import '../../lib/worker/login/member.ts';
import { createCalmCloud } from './calm.ts';
import { createTime, seeded } from './time.ts';
import { responseOf } from './web.ts';

const PACE = { lease: 45_000, poll: 2000, commit: 5000, tick: 60_000 };
const LOGIN = { url: 'http://h0.club.example/login', fields: { user: 'reader', pass: 'open-sesame' } };
const FORM = '<form method=post action=/session><input name=user><input type=password name=pass></form>';

const DENIALS = {
  redirect: [302, '', { location: LOGIN.url }],
  401: [401, 'Who are you?'],
  404: [404, 'Not found'],
  teaser: [200, `<a href="${LOGIN.url}">Log in</a> to read on.`],
};

export function generateSite(dice) {
  const hosts = dice.between(1, 6);
  return {
    hosts,
    pages: dice.between(3, 10),
    /** On each host, so many pages are for the staff alone, and so many links are broken. */
    staffPages: dice.pick([0, 0, 1, 4]),
    brokenLinks: dice.pick([0, 0, 1, 4]),
    denial: dice.pick(Object.keys(DENIALS)),
    loggedIn: dice.pick([undefined, undefined, 'a.me']),
    /** A session ends after so many pages. */
    lasts: dice.between(4 * hosts, 12 * hosts),
    /** As PHP does. */
    givesStrangersCookies: dice.chance(0.6),
    /** As Rails does. */
    rewritesCookie: dice.chance(0.3),
    endsOlderSessions: dice.chance(0.3),
    delay: dice.pick([0, 0, 0, 1000, 1000, 15_000, 300_000]),
    groupBy: dice.pick(['host', 'host', 'domain']),
    slowest: dice.pick([3, 30, 400]),
    capacity: dice.pick([1, 2, 8]),
  };
}

/**
 * After `passwordLasts` logins it gives no more sessions, and does not say so. `plainHost` shows members no mark, and the
 * host that `closes` answers them with a `status` once it has given so many pages.
 */
function serveSite(site) {
  const sessions = [];
  const whole = new Set();
  const cookie = (value) => ({ 'set-cookie': `sid=${value}; Domain=club.example; Path=/` });
  const linksTo = (folder, count) => Array.from({ length: count }, (_, at) => `<a href="${folder}${at + 1}">a</a>`);
  const links = [linksTo('/staff/', site.staffPages), linksTo('/', site.pages - 1), linksTo('/x/', site.brokenLinks)];
  let answers = 0;

  function answer({ url, headers }) {
    const { hostname, pathname } = new URL(url);
    answers++;
    if (['/robots.txt', '/sitemap.xml'].includes(pathname)) return responseOf(404);
    if (pathname === '/login') return responseOf(200, FORM);
    if (pathname === '/session') {
      const pages = sessions.length >= site.passwordLasts ? Infinity : 0;
      return responseOf(303, '', { location: '/', ...cookie(`m${sessions.push({ pages }) - 1}`) });
    }

    const id = /sid=m(\d+)/.exec(headers?.cookie)?.[1];
    const isReplaced = site.endsOlderSessions && id < sessions.length - 1;
    if (isReplaced || !(sessions[id]?.pages < site.lasts)) {
      const [status, text, own] = DENIALS[site.denial];
      return responseOf(status, text, { ...own, ...(site.givesStrangersCookies && cookie(`s${answers}`)) });
    }
    if (pathname.startsWith('/staff/') && site.endsSessionOnStaffPage) sessions[id].pages = Infinity;
    if (pathname.startsWith('/staff/')) return responseOf(...DENIALS.redirect);
    if (pathname.startsWith('/x/')) return responseOf(404, 'Not found');
    if (
      hostname === site.closes?.host &&
      [...whole].filter((page) => page.includes(hostname)).length >= site.closes.after
    )
      return responseOf(site.closes.status, 'No');
    sessions[id].pages++;
    whole.add(url);
    const page = (hostname === site.plainHost ? '' : '<a class=me href=/logout>Leave</a>') + links.flat().join('');
    return responseOf(200, page, site.rewritesCookie ? cookie(`m${id}-${answers}`) : {});
  }
  return { sessions, whole, answer };
}

/** `spent` are the sessions that the site ended by itself, `whole` the pages that it gave in full, and `gaps` the times between requests. */
export async function crawlAsMember(site, seed = 1) {
  const [dice, time] = [seeded(seed), createTime()];
  const { sessions, whole, answer } = serveSite(site);
  const times = [];
  async function fetch(clock, request) {
    times.push(time.now());
    await clock.sleep(dice.between(1, site.slowest));
    const response = answer(request);
    await clock.sleep(dice.between(1, site.slowest));
    return response;
  }
  const { runJob } = createCalmCloud({ time, dice, pace: PACE, capacity: site.capacity, fetch });
  const job = {
    seeds: Array.from({ length: site.hosts }, (_, number) => `http://h${number}.club.example/`),
    login: { ...LOGIN, loggedIn: site.loggedIn },
    politeness: { delay: site.delay, groupBy: site.groupBy },
  };
  const run = await runJob('club', job, time.now() + 3_600_000 + 1000 * site.delay);
  return {
    exit: run.exit,
    gaps: times.slice(1).map((at, index) => at - times[index]),
    failed: run.totals.counts.failed,
    whole: whole.size,
    logins: sessions.length,
    spent: sessions.filter(({ pages }) => pages >= site.lasts).length,
  };
}
