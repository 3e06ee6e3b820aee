/** A stored page as it was crawled, as Markdown, or as its screenshot. */
import { type Capture, pageOf, readableOf } from '../../archive/outcome.ts';
import { type PageMarkdown, toMarkdown } from '../../markdown/index.ts';
import { markdownOptionsOf } from '../../pipeline/extractors/markdown-options.ts';
import { minuteOf } from '../../wording.ts';
import { choices, note, section, shortUrl, soft } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { contentPath, readStored, SANDBOX } from '../stored/content.ts';
import { type Source, storedAt } from '../stored/lookup.ts';
import { changedPath, type ServedContext, urlLink, worded } from './context.ts';
import { codeText } from './crawl.ts';

export const markdownOf = async (source: Source, capture: Capture): Promise<PageMarkdown> =>
  toMarkdown((await readStored(source, capture)).page, markdownOptionsOf(source.job.extract)(capture.url));

async function markdownBody(context: ServedContext, capture: Capture): Promise<Content> {
  const found = await context.served.slowly(`markdown ${context.run.job} ${JSON.stringify(capture)}`, '', () =>
    markdownOf(context, capture),
  );
  if (!found) return soft('Converting…');
  return markup`<ul class="notes">${found.problem && note('warn', `Incomplete: ${found.problem}.`)}</ul><pre>${found.markdown}</pre>`;
}

export async function storedView(context: ServedContext, asked: string): Promise<Content> {
  const { run, job, served, catalog } = context;
  const entry = await storedAt(context, asked);
  if (!entry)
    return section(
      'stored',
      shortUrl(asked),
      urlLink(context, asked, 'Why not'),
      markup`<p>Run ${run.run} has not stored this page, and nor has an earlier one.</p>`,
    );
  const { outcome } = entry;
  const [{ url }, page] = [outcome, pageOf(outcome)!];
  const forms = { page: 'Page', markdown: 'Markdown', ...(page.screenshot && { screenshot: 'Screenshot' }) };
  const form = Object.keys(forms).find((name) => name === served.parameters.as) ?? 'page';
  const notes = [
    catalog.tokenOf(url) !== catalog.tokenOf(asked) && note('calm', `${shortUrl(asked)} redirects here.`),
    (entry.run < run.run || !outcome.answer) &&
      note('warn', `Run ${run.run} did not get this page. This is the last one before it.`),
    page.status >= 300 && note('warn', `The server answered ${codeText(page.status)}. This is what came with it.`),
    form === 'page' &&
      !job.scope.embeds &&
      !page.rendered &&
      outcome.embeds &&
      note('quiet', worded(context, 'The job stores no images or styles. "scope.embeds: true" does.')),
  ];
  const tabs = Object.entries(forms).map(([name, label]) => ({
    label,
    href: changedPath(served, { as: name }),
    isCurrent: name === form,
  }));
  const body =
    form === 'markdown'
      ? await markdownBody(context, readableOf(page))
      : form === 'screenshot'
        ? markup`<img alt="The page as the crawler’s browser showed it" src="${contentPath(served.grant, context, 'screenshot', url)}">`
        : markup`<iframe id="frame" title="The stored page" sandbox="${SANDBOX}" src="${contentPath(served.grant, context, 'page', url)}"></iframe>`;
  return section(
    'stored',
    shortUrl(url),
    [`As of ${minuteOf(page.checkedAt)} · `, urlLink(context, url, 'Versions and links')],
    [markup`<ul class="notes">${notes}</ul>`, choices('chips', 'Show it as', tabs), body],
  );
}
