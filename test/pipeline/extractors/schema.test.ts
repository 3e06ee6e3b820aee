import { expect, test } from 'vitest';
import { jsonLd, visits } from '../pages.ts';
import { extracted, fieldsFrom } from './rows.ts';

const JOBS = { type: 'schema', types: ['JobPosting', 'Recipe'] };
const DESCRIPTION = 'Weld things. '.repeat(300).trim();
const JOB = {
  title: 'Welder',
  datePosted: '2026-03-04',
  sameAs: 'https://shop.example/jobs/1',
  description: DESCRIPTION,
  skills: ['TIG', 'MIG'],
  hiringOrganization: { '@type': 'Organization', name: 'Ash & Co' },
};

const inline = (scope, property) => `<div ${scope('JobPosting')}><h1 ${property}=title>Welder</h1>
  <time ${property}=datePosted datetime=2026-03-04>Today</time><a ${property}=sameAs href=/jobs/1>More</a>
  <p ${property}=description>${DESCRIPTION}</p><i ${property}=skills>TIG</i><i ${property}=skills>MIG</i>
  <p ${property}=hiringOrganization ${scope('Organization')}><a ${property}=name href=/ash>Ash &amp; Co</a></p></div>`;

const SYNTAXES = {
  'JSON-LD': jsonLd({ '@context': 'https://schema.org', '@type': 'JobPosting', ...JOB }),
  microdata: inline((type) => `itemscope itemtype=https://schema.org/${type}`, 'itemprop'),
  RDFa: inline((type) => `vocab=https://schema.org/ typeof=${type}`, 'property'),
};

test.each([...Object.entries(SYNTAXES), ['all three at once', Object.values(SYNTAXES).join('')]])(
  'reads one item, under its own names, from %s',
  async (_, html) => {
    expect((await extracted(JOBS, html)).records).toEqual([{ url: expect.any(String), type: 'JobPosting', ...JOB }]);
  },
);

test("keeps JSON-LD's numbers, booleans and lists of one", async () => {
  const html = `<script type=application/ld+json>{"@type": "Recipe", "identifier": 12345678901234567891,
    "recipeYield": 4, "isAccessibleForFree": true, "recipeIngredient": ["Salt"],}</script>`;
  expect(await fieldsFrom(JOBS, html)).toEqual([
    { identifier: '12345678901234567891', recipeYield: 4, isAccessibleForFree: true, recipeIngredient: ['Salt'] },
  ]);
});

test('follows references through a graph, and ends where they go round', async () => {
  const graph = [
    { '@type': 'Recipe', '@id': '#r', name: 'Soup', author: { '@id': '#p' } },
    { '@type': 'Person', '@id': '#p', name: 'Ann', knowsAbout: { '@id': '#r' } },
  ];
  expect(await fieldsFrom(JOBS, jsonLd({ '@graph': graph }))).toEqual([
    { '@id': '#r', name: 'Soup', author: { '@type': 'Person', '@id': '#p', name: 'Ann', knowsAbout: { '@id': '#r' } } },
  ]);
});

test('finds wanted types at any depth, with their kinds, and else takes the outermost items', async () => {
  const events = ['Event', 'MusicEvent', 'EventVenue'].map((type) => ({ item: { '@type': type, name: type } }));
  const html = jsonLd({ '@type': 'ItemList', itemListElement: events });
  expect((await extracted({ type: 'schema', types: 'Event' }, html)).records).toMatchObject([
    { type: 'Event', name: 'Event' },
    { type: 'Event', name: 'MusicEvent', '@type': 'MusicEvent' },
  ]);
  expect((await extracted('schema', html)).records.map(({ type }) => type)).toEqual(['ItemList']);
});

test('takes fields by path', async () => {
  const fields = { company: '$.hiringOrganization.name', year: { path: '$.datePosted', regex: '^\\d+', as: 'number' } };
  expect(await fieldsFrom({ ...JOBS, fields }, SYNTAXES.microdata)).toEqual([{ company: 'Ash & Co', year: 2026 }]);
});

test('knows items by their key', async () => {
  const page = (...titles) => jsonLd(titles.map((title, identifier) => ({ '@type': 'JobPosting', identifier, title })));
  const [, second] = await visits({ extract: { ...JOBS, key: 'identifier' } }, [page('A', 'B'), page('A', 'C')]);
  expect(second.changes).toMatchObject([{ change: 'changed', fields: { title: { from: 'B', to: 'C' } } }]);
});

test('refuses a page whose references multiply', async () => {
  const big = { '@type': 'Thing', '@id': '#big', keywords: Array.from({ length: 2000 }, (_, at) => at) };
  const recipe = { '@type': 'Recipe', about: Array.from({ length: 2000 }, () => ({ '@id': '#big' })) };
  expect((await extracted(JOBS, jsonLd([big, recipe]))).errors[0].message).toContain('more than 500000 values');
});
