import { map, type MapOptions } from '../../operations/scrape/index.ts';
import type { Flags } from '../command.ts';
import { print, say } from '../output.ts';

export async function run(flags: Flags & MapOptions, url: string): Promise<void> {
  let problem: string | undefined;
  const urls = await map(url, { ...flags, onProblem: (text) => (problem = text) });
  for (const entry of urls) await print(flags, entry, entry.url);
  if (urls.length === 0) say('No URL matches.');
  if (problem) say(`Incomplete: ${problem}`);
}
