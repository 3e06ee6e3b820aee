/** Plays histories FIRST to FIRST + COUNT - 1, or after `moves` those of a list, and prints one line of JSON. */
import { createHash } from 'node:crypto';
import { sum } from '../../lib/collections.ts';
import { playHistory } from './history.ts';
import { playMoves } from './moves.ts';

const words = process.argv.slice(2);
const play = words[0] === 'moves' && words.shift() ? playMoves : playHistory;
const [count = 300, first = 1] = words.map(Number);
const trace = createHash('sha1');
const failures = [];
let tally = {};
for (let seed = first; seed < first + count; seed++) {
  const history = await play(seed);
  tally = sum(tally, history.tally);
  trace.update(history.trace);
  if (history.faults.length > 0) failures.push({ seed, fault: history.faults[0] });
}
console.log(
  JSON.stringify({
    histories: count,
    failed: failures.length,
    failures: failures.slice(0, 10),
    tally,
    trace: trace.digest('hex'),
  }),
);
process.exitCode = failures.length > 0 ? 1 : 0;
