/** Times queries over a large index: `npx tsx bench/search/speed.ts [PAGES]`. docs/search.md has the method. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openTextIndex } from '../../lib/query/text/tables.ts';
import { searchIn } from '../../lib/operations/search.ts';

const pages = Number(process.argv[2] ?? 100_000);
const [VOCABULARY, WORDS_A_PAGE, BATCH] = [200_000, 500, 500];

let seed = 1;
const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const word = (rank: number): string => `w${rank.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]!)}x`;
/** By Zipf's law, so the first words are on every page. */
const words = (count: number): string =>
  Array.from({ length: count }, () => word(Math.floor(VOCABULARY ** random()))).join(' ');

const folder = mkdtempSync(join(tmpdir(), 'gossamer-search-'));
const path = join(folder, 'search.db');
const building = openTextIndex(path);
for (let first = 0; first < pages; first += BATCH) {
  const batch = Array.from({ length: BATCH }, (_, offset) => {
    const url = `https://example.com/${first + offset}`;
    const passages = Array.from({ length: 5 }, () => ({
      headings: [words(4)],
      link: url,
      text: words(WORDS_A_PAGE / 5),
    }));
    return { id: String(first + offset), url, version: '1', content: { title: words(6), records: '', passages } };
  });
  building.put(batch, 1);
}
building.close();
console.log(
  `${pages} pages, ${Math.round(statSync(path).size / 1e6)} MB, ${Math.round(process.cpuUsage().user / 1e6)} s of CPU`,
);

const QUERIES = {
  'a rare word': word(50_000),
  'two common words': `${word(50)} ${word(300)}`,
  'a word on every page': word(1),
  'a phrase of two such words': `"${word(1)} ${word(2)}"`,
  'a question that no page matches': `${[1, 2, 3, 500, 90_000, 150_000].map(word).join(' ')}`,
};

/** Each query opens the index anew, as the command does. */
function time(query: string): { ms: number; total: number } {
  const before = process.cpuUsage();
  const index = openTextIndex(path);
  const { total } = searchIn(index, query);
  index.close();
  const { user, system } = process.cpuUsage(before);
  return { ms: Math.round((user + system) / 1000), total };
}

const median = (query: string) => Array.from({ length: 5 }, () => time(query)).sort((a, b) => a.ms - b.ms)[2];
console.table(Object.fromEntries(Object.entries(QUERIES).map(([name, query]) => [name, median(query)])));
rmSync(folder, { recursive: true });
