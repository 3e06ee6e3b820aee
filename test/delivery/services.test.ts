import { expect, test, vi } from 'vitest';
import { reserve } from '../../lib/delivery/sinks/pace.ts';
import { testSinks } from '../../lib/index.ts';
import { startSite } from '../support/sites.ts';
import { mailbox, receiver } from './receiver.ts';

const tried = async (...sinks) => testSinks({ name: 'shop', seeds: ['https://shop.example/'], sinks });

test('asks Discord for its current API, and to say whether it saved the message', async () => {
  const discord = await startSite({ '*': '{}' });
  vi.stubEnv('HOOK', `${discord.url}api/webhooks/1/a`);
  const urls = ['${HOOK}', `${discord.url}api/v6/webhooks/2/b?thread_id=7&wait=false`];
  await tried(...urls.map((url) => ({ type: 'discord', url })));
  vi.unstubAllEnvs();
  expect(discord.paths().sort()).toEqual([
    '/api/v10/webhooks/1/a?wait=true',
    '/api/v10/webhooks/2/b?thread_id=7&wait=true',
  ]);
});

test('sends a burst at once, then one request in each interval, and a burst again after a rest', () => {
  let restedAt = 0;
  const waitsAt = (...times) =>
    times.map((now) => {
      const reserved = reserve({ burst: 3, every: 5000 }, restedAt, now);
      ({ restedAt } = reserved);
      return reserved.wait;
    });
  expect(waitsAt(0, 0, 0, 0, 1000)).toEqual([0, 0, 0, 5000, 9000]);
  expect(waitsAt(60_000, 60_000, 60_000, 60_000)).toEqual([0, 0, 0, 5000]);
});

test('waits until ntfy allows another request, since its 429 does not say how long', async () => {
  const ntfy = await receiver(429);
  expect(await tried({ type: 'ntfy', url: ntfy.url })).toMatchObject([{ result: 'sent' }]);
  expect(ntfy.requests[1].at - ntfy.requests[0].at).toBeGreaterThanOrEqual(4995);
});

test('mails the other recipients where a server refuses the whole message for one of them', async () => {
  const { mails, sink } = await mailbox();
  const [{ error }] = await tried({ ...sink, to: ['a@home.example', 'unverified@home.example', 'b@home.example'] });
  expect(mails.map(({ recipients }) => recipients)).toEqual([['a@home.example'], ['b@home.example']]);
  expect(error).toContain('refused unverified@home.example. The other recipients got');
  expect(await tried({ ...sink, to: ['unverified@a.example', 'unverified@b.example'] })).toMatchObject([
    { error: expect.stringMatching(/did not take the message.*not verified/) },
  ]);
});
