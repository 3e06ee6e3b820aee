/** Asks a crawl of Python's manual questions: `npx tsx bench/search/questions.ts DATA JOB [tuning|heldBack]`. */
import { open } from '../../lib/index.ts';
import questions from './python-questions.json' with { type: 'json' };

const [data, job, only] = process.argv.slice(2);
const results = await open(job!, { data });
for (const [set, asked] of Object.entries(questions)) {
  if (only && only !== set) continue;
  const ranks: number[] = [];
  for (const [question, ...pages] of asked) {
    const hits = await results.search(question!);
    ranks.push(hits.findIndex(({ url }) => pages.some((page) => url.endsWith(`/${page}.html`))) + 1 || Infinity);
    if (only && ranks.at(-1)! > 3) console.log(`${ranks.at(-1)}\t${question}`);
  }
  const within = (rank: number): number => ranks.filter((found) => found <= rank).length;
  console.log(
    `${set}: of ${ranks.length} questions, ${within(1)} first, ${within(3)} in the first three, ${within(10)} in ten`,
  );
}
