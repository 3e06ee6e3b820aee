import { expect, it } from 'vitest';
import { crawlAsMember, generateSite } from './members.ts';
import { seeded } from './time.ts';

const SITES = Number(process.env.GOSSAMER_MEMBER_SITES ?? 30);

const USUAL = {
  hosts: 3,
  pages: 8,
  staffPages: 0,
  brokenLinks: 0,
  denial: 'redirect',
  lasts: Infinity,
  delay: 0,
  slowest: 3,
  capacity: 8,
};

it('gets every page whole, and logs in only when a session has ended, however the hosts interleave', async () => {
  for (let seed = 1; seed <= SITES; seed++) {
    const site = generateSite(seeded(seed));
    const { spent, logins, ...result } = await crawlAsMember(site, seed);
    const expected = { exit: 'FINISHED', whole: site.hosts * site.pages, failed: site.hosts * site.staffPages };
    expect(result, `seed ${seed}`).toMatchObject(expected);
    expect(logins, `seed ${seed}`).toBeLessThanOrEqual(spent + 1);
  }
});

it.for([1, 2, 3])('logs in again while its hosts hand each other the cookies of strangers, seed %i', async (seed) => {
  const site = { ...USUAL, hosts: 6, lasts: 30, givesStrangersCookies: true };
  expect(await crawlAsMember(site, seed)).toMatchObject({ whole: 48, failed: 0, logins: 2 });
});

it("takes a host's first page for a teaser, though that host has shown no other", async () => {
  const site = { ...USUAL, denial: 'teaser', lasts: 9, capacity: 1 };
  expect(await crawlAsMember(site)).toMatchObject({ whole: 24, failed: 0 });
});

it('does not log in for each broken link of a host that shows members no mark', async () => {
  const result = await crawlAsMember({ ...USUAL, brokenLinks: 20, staffPages: 20, plainHost: 'h1.club.example' });
  expect(result).toMatchObject({ whole: 24, failed: 60 });
  expect(result.logins).toBeLessThanOrEqual(4);
});

it.for([30_000, 600_000])(
  'gets past a broken link and an ended session, with %i ms for each request',
  async (delay) => {
    const { gaps, ...result } = await crawlAsMember({ ...USUAL, hosts: 1, lasts: 6, brokenLinks: 1, delay });
    expect(result).toMatchObject({ exit: 'FINISHED', whole: 8, failed: 0, logins: 2 });
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(12_000);
    // What the last URL's requests owe is never waited for.
    const paid = gaps.slice(0, gaps.findLastIndex((gap) => gap >= delay) + 1);
    expect(paid.reduce((sum, gap) => sum + gap)).toBeGreaterThanOrEqual(paid.length * delay);
  },
);

it('finishes a check of the session before it gives way to another host of its group', async () => {
  const site = { ...USUAL, brokenLinks: 2, delay: 10_000, groupBy: 'domain' };
  expect(await crawlAsMember(site)).toMatchObject({ exit: 'FINISHED', whole: 24, failed: 0 });
});

it.for([403, 404])('does not log in for each page of a host that has come to answer members %i', async (status) => {
  const result = await crawlAsMember({ ...USUAL, pages: 30, closes: { host: 'h1.club.example', after: 5, status } });
  expect(result).toMatchObject({ whole: 65, failed: 0 });
  expect(result.logins).toBeLessThanOrEqual(5);
});

it.for(['redirect', '404', 'teaser'])('goes on after pages that end the session with a %s', async (denial) => {
  const site = { ...USUAL, hosts: 1, staffPages: 5, endsSessionOnStaffPage: true, denial };
  expect(await crawlAsMember(site)).toMatchObject({ whole: 8, failed: 5 });
});

it.for(['404', 'teaser'])(
  'spares the account, and stores no %s, once the password is silently refused',
  async (denial) => {
    const result = await crawlAsMember({ ...USUAL, hosts: 1, pages: 30, lasts: 6, passwordLasts: 1, denial });
    expect(result).toMatchObject({ whole: 5, failed: 25 });
    expect(result.logins).toBeLessThanOrEqual(4);
  },
);
