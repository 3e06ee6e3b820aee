/** What a crawl would make of the picks. The crawl's own valves work it out, from the pages that have been fetched so far. */
import type { Document } from '../../document/document.ts';
import { type Job, jobSchema } from '../../job/schema.ts';
import { createPipeline, type Findings, type Pipeline } from '../../pipeline/index.ts';
import type { Fields, Value } from '../../pipeline/records.ts';
import type { NextRequest } from '../../pipeline/valve-types.ts';
import type { Fetched } from './pages.ts';
import { type Choices, extractorOf } from './settings.ts';

export interface PreviewRow {
  fields: Fields;
  /** Counted from 1. */
  page: number;
  /** Its own page has more fields, and has not been fetched. */
  isPartial?: boolean;
}

export interface Preview {
  rows: PreviewRow[];
  /** The list's pages that were read. */
  pages: { url: string; rows: number }[];
  /** The list goes on after them. */
  goesOn: boolean;
  problems: { url: string; problem: string }[];
  /** What a second look at a watched page found. Each would be an alert. */
  differences?: { from: Value; to: Value }[];
  /** The next page to fetch, for the preview to be whole. */
  wanted?: string;
}

/** Returns nothing for a page that has not been fetched yet. */
type Find = (url: string) => Fetched | undefined;

const MOST_PAGES = 3;
/** How many rows of the first page, and of each later one, get the fields of their own pages. */
const [FIRST_DETAILS, LATER_DETAILS] = [3, 1];

function troubleIn({ errors, blocked, notes }: Findings): string | undefined {
  if (blocked) return 'the site answered with a challenge or a refusal';
  return notes.includes('soft-404') ? 'it says that it does not exist' : errors[0]?.message;
}

const recordsIn = ({ pageState }: Findings): Fields[] => pageState?.records?.map(({ fields }) => fields) ?? [];

async function tryList(pipeline: Pipeline, first: Document, find: Find, preview: Preview): Promise<void> {
  async function read(request: NextRequest | undefined): Promise<Findings | undefined> {
    const { url, card, after } = request ?? { url: first.url };
    const fetched: Fetched | undefined = request ? find(url) : { page: first };
    if (!fetched) preview.wanted ??= url;
    const circumstances = { card, after, isSeed: !request, followsList: request?.hop === 'N' };
    if (request && fetched?.afterStub) {
      preview.problems.push({ url, problem: 'it only refreshes to another page, which a run does not follow' });
      return undefined;
    }
    const found = fetched?.page && (await pipeline.pass(fetched.page, undefined, undefined, circumstances));
    const problem = (found && troubleIn(found)) ?? fetched?.problem;
    if (problem) preview.problems.push({ url, problem });
    return found;
  }

  let next: NextRequest | undefined;
  do {
    const found = await read(next);
    if (!found) return;
    const page = preview.pages.length + 1;
    const cards = found.next?.filter(({ card }) => card) ?? [];
    const rows: PreviewRow[] = [];
    for (const [at, request] of cards.entries()) {
      const own = at < (page === 1 ? FIRST_DETAILS : LATER_DETAILS) ? await read(request) : undefined;
      rows.push({ page, fields: (own && recordsIn(own)[0]) ?? request.card!.fields, isPartial: !own });
    }
    rows.push(...recordsIn(found).map((fields) => ({ page, fields })));
    preview.rows.push(...rows);
    preview.pages.push({ url: next?.url ?? first.url, rows: rows.length });
    // A crawl fetches no page twice.
    next = found.next?.find(({ hop, url }) => hop === 'N' && !preview.pages.some((known) => known.url === url));
    preview.goesOn = next !== undefined;
  } while (next && preview.pages.length < MOST_PAGES);
}

async function tryWatch(pipeline: Pipeline, first: Document, find: Find, preview: Preview): Promise<void> {
  const { url } = first;
  const found = await pipeline.pass(first, undefined);
  preview.rows = recordsIn(found).map((fields) => ({ page: 1, fields }));
  const again = find(url);
  if (!again) return void (preview.wanted = url);
  const later = again.page && (await pipeline.pass(again.page, found.pageState, async () => first));
  const isLost = later?.vanished ?? later?.lostFields;
  const problem =
    troubleIn(found) ??
    (later && troubleIn(later)) ??
    again.problem ??
    (isLost && 'a watched part was gone at the second look');
  if (problem) preview.problems.push({ url, problem });
  else preview.differences = later!.changes.flatMap(({ fields = {} }) => Object.values(fields));
}

export async function previewOf(job: Job, choices: Choices, first: Document, find: Find): Promise<Preview> {
  const { mode, picks } = choices;
  const picked = {
    extract: extractorOf(choices),
    paginate: mode === 'list' ? picks.paging : undefined,
    changes: picks.ignored.length > 0 ? { ignore: picks.ignored } : undefined,
  };
  const preview: Preview = { rows: [], pages: [], goesOn: false, problems: [] };
  if (mode === 'list' && !picked.extract) return preview;
  // It has no modules, so it holds nothing that must be closed.
  const pipeline = await createPipeline({ ...jobSchema.parse(picked), render: job.render });
  await (mode === 'list' ? tryList : tryWatch)(pipeline, first, find, preview);
  return preview;
}
