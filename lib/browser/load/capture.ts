/** Reads a page that is done. */
import { escapeAttribute } from 'entities/escape';
import * as z from 'zod';
import { VIEWPORT } from '../chrome/tab.ts';
import { Interruption, type Load } from './load.ts';

/** The page's scripts can reach the agent, so what it returns is checked. */
const captured = z.object({
  html: z.string(),
  url: z.string(),
  notes: z.array(z.enum(['dialog', 'pop-up', 'service-worker', 'download', 'out-of-memory'])),
  hasWorkers: z.boolean(),
  hasControls: z.boolean(),
  storage: z.partialRecord(z.enum(['local', 'session']), z.record(z.string(), z.string())),
});
const urls = z.array(z.string()).catch([]);

const TALLEST_SCREENSHOT = 8000;
const MOST_CONTROL_LINKS = 2000;

export async function screenshotOf({ tab: { session }, race, call }: Load): Promise<Buffer> {
  await call('scrollToTop');
  const { cssContentSize } = await race(session.send('Page.getLayoutMetrics'));
  const height = Math.min(Math.max(cssContentSize.height, VIEWPORT.height), TALLEST_SCREENSHOT);
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height, scale: 1 };
  const shot = session.send('Page.captureScreenshot', {
    format: 'png',
    clip,
    captureBeyondViewport: height > VIEWPORT.height,
  });
  return Buffer.from((await race(shot)).data, 'base64');
}

/** It also stops the page's timers, empties its storage, and hands its cookies to the jar. */
export async function capture(load: Load): Promise<Omit<z.infer<typeof captured>, 'notes' | 'hasWorkers'>> {
  const { tab, traffic } = load;
  const inFrames = await Promise.all(load.frames().map((call) => call('leaveFrame')));
  const links = [...traffic.links, ...inFrames.flatMap((found) => urls.parse(found))];
  const [result] = await Promise.all([load.call('capture', load.url, links), load.race(traffic.bridge.collect())]);
  const { data } = captured.safeParse(result);
  if (!data) throw new Interruption('error', 'it could not be read');
  for (const note of data.notes) traffic.notes.add(note);
  tab.mustClose ||= data.hasWorkers || data.notes.includes('out-of-memory');
  return data;
}

/**
 * Tries the controls of a page that has been captured, with its network cut, and adds the links that they turn out to be.
 * The page stands as it is if one of them hangs or crashes the tab.
 */
export async function withControlLinks(load: Load, html: string): Promise<string> {
  const { tab, traffic } = load;
  traffic.phase = 'read';
  tab.hasCookies = true;
  const found = urls.parse(await load.call('tryControls').catch(() => void (tab.mustClose = true)));
  if (found.length === 0) return html;
  const links = found.slice(0, MOST_CONTROL_LINKS).map((url) => `<a href="${escapeAttribute(url)}"></a>`);
  const end = html.includes('</body>') ? html.lastIndexOf('</body>') : html.length;
  return `${html.slice(0, end)}<nav hidden="" data-gossamer="other-links">${links.join('')}</nav>${html.slice(end)}`;
}
