import { GossamerError } from '../../errors.ts';
import { parseRobots } from '../../fetch/robots.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { printLine } from '../output.ts';
import { readSavedFile } from './saved-file.ts';

/** As the crawler would ask for it, with `..` resolved. */
function requested(url: string): string {
  const href = url === '' || url.startsWith('/') ? url || '/' : parseWebUrl(url)?.href;
  if (href) return href;
  throw new GossamerError('USAGE', `"${url}" is no URL. Give an http or https URL, or a path that starts with /.`);
}

export async function run({ agent }: { agent: string }, file: string, urls: string[]): Promise<void> {
  const asked = urls.map(requested);
  const robots = parseRobots(await readSavedFile(file), agent);
  for (const [index, url] of urls.entries())
    await printLine(JSON.stringify({ url, allowed: robots.allows(asked[index]!) }));
}
