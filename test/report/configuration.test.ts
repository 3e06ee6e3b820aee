import { expect, test } from 'vitest';
import { sinkName } from '../../lib/delivery/sinks/index.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { configurationOf } from '../../lib/report/files/configuration.ts';

test("a report's job, and a sink's name, show no secret that was written into the job", () => {
  const job = jobSchema.parse({
    seeds: ['https://shop.example/@kettles'],
    fetch: {
      proxy: 'http://me:hush@proxy.example:3128',
      headers: { 'x-key': 'hush', authorization: 'Bearer ${KEY}' },
    },
    login: { url: 'https://shop.example/login', fields: { pin: 'hush' } },
    sinks: [
      ...['webhook', 'discord', 'slack', 'ntfy'].map((type) => ({ type, url: 'https://hooks.example/hush?key=hush' })),
      { type: 'webhook', url: '${HOOKS}/hush', secret: 'hush', headers: { 'x-key': 'hush' } },
      { type: 'webhook', url: '${HOOK}' },
      { type: 'opensearch', url: 'https://me:hush@search.example/hush', index: 'pages' },
      { type: 'email', smtp: 'smtp://me:hush/hush@mail.example', from: 'a@b.example', to: 'c@d.example' },
      { type: 'module', module: 'send.js', options: { to: ['https://hooks.example/hush'], tries: 3 } },
    ],
  });
  const text = configurationOf(job);
  expect(text + job.sinks.map(sinkName).join()).not.toContain('hush');
  const { seeds, fetch, sinks } = JSON.parse(text);
  expect([seeds, fetch.proxy, fetch.headers.authorization]).toEqual([
    job.seeds,
    'http://(hidden)@proxy.example:3128',
    'Bearer ${KEY}',
  ]);
  expect([sinks[0].url, sinks[5].url, sinks[8].options.tries]).toEqual(['(hidden)', '${HOOK}', 3]);
});
