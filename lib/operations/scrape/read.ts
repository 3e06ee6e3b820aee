/** What a single page says, and what its reading lacks. */
import type { Document } from '../../document/document.ts';
import { isEmptyShell } from '../../document/shell.ts';
import { GossamerError } from '../../errors.ts';
import { selectorFault } from '../../job/selector.ts';
import { toMarkdown } from '../../markdown/index.ts';
import { matchesTask } from '../../markdown/tasks.ts';
import type { MarkdownOptions, PageMarkdown } from '../../markdown/types.ts';
import { type Findings, type Pipeline, rowsIn } from '../../pipeline/index.ts';
import type { Fields } from '../../pipeline/records.ts';
import { runTask } from '../../threads/index.ts';
import { PageFault } from './fault.ts';
import type { LoadedPage } from './load.ts';

export interface ReadPage extends PageMarkdown {
  url: string;
  links: string[];
  records: Fields[];
  /** The part of the `problem` that bears on the records. */
  recordsProblem?: string;
}

export const renderProblemOf = ({ rendered }: LoadedPage): string | undefined => {
  const part = rendered?.missing.find(({ essential }) => essential);
  return rendered?.problem ?? (part && `the browser did not get ${part.url} (${part.reason})`);
};

export function refuseErrorPage(url: string, { page: { head } }: LoadedPage): void {
  if (head.status >= 300) throw new PageFault(url, 'failed', `the server answered ${head.status}`);
}

export function refuseChallenge(url: string, { blocked }: Findings): void {
  if (blocked) throw new PageFault(url, 'failed', 'the site answered with a challenge or a refusal');
}

export function checkSelectors({ content, exclude = [] }: MarkdownOptions): void {
  for (const selector of content === undefined ? exclude : [content, ...exclude]) {
    const fault = selectorFault(selector);
    if (fault) throw new GossamerError('USAGE', `"${selector}" is not a CSS selector: ${fault.replace(/\.$/, '')}.`);
  }
}

/** Where `content` matches nothing the main content is searched for, which a caller must not take for the part that it named. */
export async function lacksContent(page: Document, content: string | undefined): Promise<boolean> {
  if (!page.isHtml || content === undefined || content === 'body') return false;
  // A page that has no tree is named by its conversion.
  return !(await runTask(matchesTask, page, content).catch(() => true));
}

/** `url` is the one that was asked for. `mend` is said of a page that needs a browser and got none. */
export async function readPage(
  url: string,
  loaded: LoadedPage,
  pipeline: Pipeline,
  { mend, ...options }: MarkdownOptions & { mend?: string },
): Promise<ReadPage> {
  refuseErrorPage(url, loaded);
  const { page, rendered } = loaded;
  const { problem, ...article } = await toMarkdown(page, options);
  const found = await pipeline.pass(page, undefined);
  refuseChallenge(url, found);
  const needsBrowser = mend && !rendered && isEmptyShell(page) && article.markdown.length < 60;
  const unrun = needsBrowser && `its scripts may hold its text, ${mend}`;
  const faults = [renderProblemOf(loaded), ...found.errors.map(({ valve, message }) => `${valve}: ${message}`)];
  const problems = [unrun || problem, ...faults].filter(Boolean);
  return {
    url: page.url,
    ...article,
    ...(problems.length > 0 && { problem: problems.join('; ') }),
    links: [...(found.next ?? []), ...found.links].flatMap((link) => (link.hop === 'E' ? [] : link.url)),
    records: rowsIn(page.url, found),
    recordsProblem: [unrun, ...faults].filter(Boolean).join('; ') || undefined,
  };
}
