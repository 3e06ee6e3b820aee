/** The URLs that wait. They come and go as a run works, so a page begins at a marker and not at a number. */
import { urlText } from '../../query/catalog/row-text.ts';
import { filterTerms, rowWords } from '../../query/words.ts';
import { type WaitingUrl, waitingUrls } from '../../report/inspect/waiting.ts';
import { counted, minuteOf } from '../../wording.ts';
import { section, soft, table } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { changedPath, type ServedContext, urlLink } from './context.ts';
import { PAGE_SIZE } from './lists.ts';

const LONGEST_SEARCH = 1500;

/** `next` is the marker to go on from, if the list has not ended. */
async function readWaiting({
  backend,
  run,
  query,
  served,
}: ServedContext): Promise<{ rows: WaitingUrl[]; next?: string }> {
  const [terms, until] = [filterTerms(query), backend.clock.now() + LONGEST_SEARCH];
  const rows: WaitingUrl[] = [];
  for await (const urls of waitingUrls(backend.store, run, served.parameters.after)) {
    for (const waiting of urls) {
      const words = rowWords(urlText(waiting.url));
      if (!terms.every((term) => words.includes(term))) continue;
      if (rows.length === PAGE_SIZE) return { rows, next: rows.at(-1)!.marker };
      rows.push(waiting);
    }
    if (urls.length > 0 && backend.clock.now() > until) return { rows, next: urls.at(-1)!.marker };
  }
  return { rows };
}

export async function frontierSection(context: ServedContext): Promise<Content> {
  const { run, status, served, query } = context;
  const waiting = `${counted(status.counts.queued + status.counts.future, 'URL')} ${run.state === 'FINISHED' ? 'left' : 'waiting'}`;
  if (run.run < served.latestRun)
    return section('frontier', 'Frontier', waiting, markup`<p class="soft">Only the latest run has a frontier.</p>`);
  const { rows, next } = await readWaiting(context);
  const cells = rows.map(({ url, via, precedence, attempts, due }) => ({
    key: url,
    cells: [
      urlLink(context, url),
      via ? urlLink(context, via) : soft('A seed'),
      precedence,
      attempts,
      due ? minuteOf(due) : soft('In its turn'),
    ],
  }));
  const links = [
    served.parameters.after &&
      markup`<a id="frontier-first" href="${changedPath(served, { after: undefined })}">First</a>`,
    next &&
      markup`<a id="frontier-next" href="${changedPath(served, { after: next })}">${rows.length < PAGE_SIZE ? 'Search on' : 'Next'}</a>`,
  ].filter(Boolean);
  return section('frontier', 'Frontier', waiting, [
    rows.length > 0 && table('frontier', ['URL', 'Found on', '#Precedence', '#Attempts', 'Due'], cells),
    rows.length === 0 && query && markup`<p class="soft">None ${next ? 'so far ' : ''}matches “${query}”.</p>`,
    links.length > 0 && markup`<nav class="pager" aria-label="More URLs">${links}</nav>`,
  ]);
}
