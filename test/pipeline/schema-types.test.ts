import { expect, it } from 'vitest';
import { extract } from '../../lib/library/extract.ts';

it.each([
  ['Restaurant', 'LocalBusiness', 1],
  ['BlogPosting', 'Article', 1],
  ['Festival', 'Event', 1],
  ['Recipe', 'LocalBusiness', 0],
  ['LocalBusiness', 'Restaurant', 0],
])('a %s gives a job that wants %s %i records', async (type, types, count) => {
  const item = JSON.stringify({ '@context': 'https://schema.org', '@type': type, name: 'One' });
  const rows = await extract(`<script type=application/ld+json>${item}</script>`, { type: 'schema', types });
  expect(rows).toMatchObject(Array(count).fill({ type: types, '@type': type }));
});
