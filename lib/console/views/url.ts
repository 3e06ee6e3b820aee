/** One URL: what became of it, the pages that link to it, and its versions with their differences. */
import { type Outcome, readableOf } from '../../archive/outcome.ts';
import { verdictOf } from '../../archive/verdict.ts';
import { collect } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import { formatSize } from '../../job/units.ts';
import { recordRow } from '../../pipeline/records.ts';
import { type RunOutcome, urlHistory } from '../../reader/url-history.ts';
import { explanationLines } from '../../report/inspect/why-text.ts';
import { explainUrl } from '../../report/inspect/why.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { minuteOf } from '../../wording.ts';
import type { PageEntry } from '../../query/catalog/entries.ts';
import { pagesIn } from '../../query/catalog/queries.ts';
import { type Referrer, referrersOf } from '../../query/catalog/referrers.ts';
import { badge, externalLink, facts, section, shortUrl, soft, subline, table } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { changedPath, type ServedContext, urlLink, viewPath, worded } from './context.ts';
import { differenceSection, isGood } from './difference.ts';
import { answerCell, referrerLine } from './failures.ts';
import { listSection } from './lists.ts';
import { runPath, withParameters } from './paths.ts';
import { CHANGE_TONES, differences, recordLink } from './records.ts';

const MOST_LISTED = 20;

export function wantedUrl({ served }: ServedContext): string {
  const { url = '' } = served.parameters;
  if (parseWebUrl(url)) return url;
  throw new GossamerError('USAGE', `"${url.slice(0, 200)}" is not an http or https URL.`);
}

const entryOf = (outcome: Outcome): PageEntry => ({ ...outcome, result: verdictOf(outcome).result });

/** `why` knows only the latest run, and nothing of a link that was checked. It may read a whole run, so it is kept. */
async function whyOf(context: ServedContext, url: string, own: Outcome | undefined): Promise<Content> {
  const { backend, run, catalog, served } = context;
  const [check] = pagesIn(catalog, { token: catalog.tokenOf(url), isCheck: 1 }, '', { limit: 1, offset: 0 }).rows;
  if (check && !own) return ['It lies outside the crawl, and was only checked: ', answerCell(check.row)];
  if (run.run < served.latestRun) return own ? answerCell(entryOf(own)) : `Run ${run.run} did not deal with it.`;
  const explain = async (): Promise<string> => explanationLines(await explainUrl(backend, run, url)).join('\n');
  const text = await served.slowly(
    `why ${run.job} ${run.run} ${url}`,
    `${run.state} ${run.wakeups} ${catalog.commits.length}`,
    explain,
  );
  return text === undefined ? soft('The run is being searched for it…') : markup`<pre>${worded(context, text)}</pre>`;
}

function versionsSection(
  context: ServedContext,
  url: string,
  history: RunOutcome[],
  earlier: Map<RunOutcome, RunOutcome>,
): Promise<Content> {
  const { run, served } = context;
  function changeCell(entry: RunOutcome): Content {
    const [{ answer, changes = [] }, before] = [entry.outcome, earlier.get(entry)];
    const isSame =
      before &&
      (answer!.rendered ?? answer!).digest === (before.outcome.answer!.rendered ?? before.outcome.answer!).digest;
    const compare = `${changedPath(served, { compare: entry.run, with: undefined })}#difference`;
    return [
      changes
        .slice(0, MOST_LISTED)
        .map(
          (change) =>
            markup`<div>${change.fields ? differences(change) : badge(CHANGE_TONES[change.change], change.change)}</div>`,
        ),
      before &&
        (isSame
          ? soft(`The same as in run ${before.run}`)
          : markup`<a href="${compare}">Compare with run ${before.run}</a>`),
    ];
  }
  return listSection<RunOutcome>(context, {
    id: 'versions',
    title: 'Versions',
    noun: ['run'],
    read: ({ limit, offset }) => ({ rows: history.slice(offset, offset + limit), total: history.length }),
    render: (rows) =>
      table(
        'versions',
        ['Run', 'Answer', '#Size', 'Difference'],
        rows.map((row) => {
          const entry = history.find(({ run }) => run === row.run)!;
          const { at, answer } = entry.outcome;
          const stored = withParameters(`${runPath(run.name, row.run)}/stored`, { url });
          return {
            key: String(row.run),
            cells: [
              [answer ? markup`<a href="${stored}">Run ${row.run}</a>` : `Run ${row.run}`, subline(minuteOf(at))],
              answerCell(entryOf(entry.outcome)),
              answer && formatSize(answer.bytes),
              changeCell(entry),
            ],
          };
        }),
      ),
  });
}

export async function urlView(context: ServedContext): Promise<Content> {
  const { run, catalog, served } = context;
  const url = wantedUrl(context);
  const history = await collect(urlHistory(context.backend, context.run.job, url));
  const own = history.find((entry) => entry.run === run.run)?.outcome;
  const answered = history.filter(({ outcome }) => outcome.answer);
  // A page is compared with its last good version, and not with an error that came between.
  const earlier = new Map(
    answered.flatMap((entry, at) => {
      const before = answered.find((other, index) => index > at && isGood(other));
      return before ? [[entry, before] as const] : [];
    }),
  );
  const bodyOf = ({ outcome }: RunOutcome): string => JSON.stringify(readableOf(outcome.answer!));
  const asked = (name: string): RunOutcome | undefined =>
    answered.find(({ run }) => String(run) === served.parameters[name]);
  const pairs = [...earlier].filter(([newer]) => newer.run <= run.run && isGood(newer));
  const newer =
    asked('compare') ??
    (pairs.find(([newer, older]) => bodyOf(newer) !== bodyOf(older)) ?? pairs[0])?.[0] ??
    answered[0];
  const older = newer && (asked('with') ?? earlier.get(newer) ?? answered.find((entry) => entry !== newer));
  const records = (own?.pageState?.records ?? []).map(recordRow);
  const open = [
    answered.some((entry) => entry.run <= run.run) &&
      markup`<a href="${viewPath(served, 'stored', { url })}">Open the stored page</a> · `,
    externalLink(url, 'Visit the live page'),
  ];
  return [
    section(
      'url',
      shortUrl(url),
      open,
      facts([
        ['Title', own?.answer?.title],
        ['Why', await whyOf(context, url, own)],
        ['Redirects to', own?.answer?.location && urlLink(context, own.answer.location)],
        [
          'Records',
          records.length > 0 && [
            markup`<ul class="lines">${records.slice(0, MOST_LISTED).map((record) => markup`<li>${recordLink(context, record)}</li>`)}</ul>`,
            records.length > MOST_LISTED &&
              markup`<a href="${viewPath(served, 'records', { q: url })}">All ${records.length}</a>`,
          ],
        ],
      ]),
    ),
    await listSection<Referrer>(context, {
      id: 'referrers',
      title: 'Linked from',
      noun: ['page'],
      read: (window) => referrersOf(catalog, url, window),
      render: (rows) => markup`<ul class="lines hits">${rows.map((referrer) => referrerLine(context, referrer))}</ul>`,
    }),
    history.length > 0 && (await versionsSection(context, url, history, earlier)),
    older && (await differenceSection(context, answered, newer, older)),
  ];
}
