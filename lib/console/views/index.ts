/** The views of a run, by the last part of their address. */
import type { Page } from '../html/document.ts';
import { section } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { type ServedContext, urlLink } from './context.ts';
import { downloadSections } from './downloads.ts';
import { failureSections } from './failures.ts';
import { runFrame, TABS } from './frame.ts';
import { frontierSection } from './frontier.ts';
import { overview } from './overview.ts';
import { pagesSection, textSection } from './pages.ts';
import { pricesSection } from './prices.ts';
import { recordView } from './record.ts';
import { changesSection, recordsSection, removedSection } from './records.ts';
import { runsSection } from './runs.ts';
import { storedView } from './stored.ts';
import { urlView, wantedUrl } from './url.ts';

const REFRESH = { catchingUp: 500, live: 1500, idle: 3000 };
const FILTERS = ['result', 'host', 'code', 'change'];

/** The first matches of every kind. A whole URL can be asked about even if the run never saw it. */
async function searchResults(context: ServedContext): Promise<Content> {
  const { query } = context;
  const sections = [
    /^https?:\/\/\S+$/i.test(query) && section('lookup', 'This URL', urlLink(context, query, 'What became of it'), ''),
    await recordsSection(context),
    await removedSection(context),
    await pricesSection(context),
    await changesSection(context),
    await textSection(context),
    await pagesSection(context),
  ];
  return sections.some(Boolean)
    ? sections
    : markup`<p id="nothing" class="soft">Nothing in this run matches “${query}”.</p>`;
}

export const VIEWS = new Map<string, (context: ServedContext) => Promise<Content>>([
  ['', (context) => (context.query ? searchResults(context) : overview(context))],
  ['pages', async (context) => [await textSection(context), await pagesSection(context)]],
  ['records', async (context) => [await recordsSection(context), await removedSection(context)]],
  ['prices', pricesSection],
  ['changes', changesSection],
  ['failures', failureSections],
  ['frontier', frontierSection],
  ['runs', runsSection],
  ['downloads', downloadSections],
  ['record', recordView],
  ['url', urlView],
  ['stored', (context) => storedView(context, wantedUrl(context))],
]);

export async function runPage(context: ServedContext): Promise<Page> {
  const { run, query, served, isWhole } = context;
  const { view, parameters } = served;
  const tab = (TABS as Record<string, string | undefined>)[view];
  const isFiltered = tab !== undefined && view !== 'runs' && view !== 'downloads';
  return {
    title: `${view && tab ? `${tab} · ` : ''}${run.name}, run ${run.run}`,
    body: [await runFrame(context), await VIEWS.get(view)!(context)],
    search: {
      label: `Search ${isFiltered && view ? `the ${view}` : 'this run'}`,
      query,
      path: isFiltered ? served.path : served.base,
      kept: Object.entries(parameters).filter(([name]) => FILTERS.includes(name)),
    },
    refreshMs: !isWhole ? REFRESH.catchingUp : run.state === 'FINISHED' ? REFRESH.idle : REFRESH.live,
  };
}
