/** The second reading of an import's files, which passes each capture through the job's valves and commits it. */
import { readMember } from '../archive/bodies.ts';
import { unlessDamaged } from '../archive/damage.ts';
import { type Answer, Code, type Entry, type Outcome, pageOf } from '../archive/outcome.ts';
import { postOf } from '../archive/post.ts';
import { createRecall, recallBefore } from '../archive/recall.ts';
import { readingWarc } from '../archive/warc-files.ts';
import { readRecord } from '../archive/warc-reader.ts';
import { Document } from '../document/document.ts';
import { renderedDocument } from '../document/rendered-document.ts';
import { bodyFrom } from '../fetch/body/body.ts';
import { type Spool, withSpool } from '../fetch/body/spool.ts';
import type { Admission } from '../frontier/admission.ts';
import type { UrlItem } from '../frontier/url-items.ts';
import { latestOutcomeOf } from '../frontier/url-state.ts';
import { urlStore } from '../frontier/url-store.ts';
import { addOutcome, isBlank } from '../run/draft.ts';
import { withRenderingRecords } from '../worker/render/records.ts';
import type { RenderedPage } from '../worker/render/types.ts';
import { captured, captureOf, isStoredAs, type Reading, withCapture } from '../worker/visit/capture.ts';
import { withoutPage } from '../worker/visit/outcomes.ts';
import { reread } from '../worker/visit/reread.ts';
import { type Reader, readPage } from '../worker/visit/valves.ts';
import type { ArchiveFiles } from './files.ts';
import { originalOf } from './originals.ts';
import { type ForeignRecord, readRecords, type WarcFields } from './records.ts';
import { type Message, messageIn, messageOfRevisit, requestOf, responseOf } from './responses.ts';
import { type Capture, capturesWhere, isCaptureType, type Survey } from './survey.ts';

export interface Loading extends Reader {
  admission: Admission;
  survey: Survey;
  /** The seed that a URL is put under. Every entry must have one, or its host would be trusted as an operator's addition. */
  seedOf(url: string): string;
  signal?: AbortSignal;
  onProgress?(done: number): void;
}

export interface Loaded {
  /** Revisit records whose response is nowhere to be found. */
  unresolved: number;
  /** Pages of which the job had a later capture already. */
  backdated: number;
}

type Row = Capture & { item?: UrlItem };

const FULL = { bytes: 6_000_000, outcomes: 1000 };
const NO_ORIGINAL = 'its revisit record refers to a response that is in none of the files, and in no earlier run';
const NOT_RENDERED = { cookieChanged: false, used: [], data: [], missing: [], notes: [], embeds: [], bytes: 0 };

function entryOf({ admission, seedOf }: Loading, { url, isCurrent, isEmbed }: Capture): Entry {
  const target = admission.identify(url)!;
  const seed = seedOf(url);
  const entry = { ...admission.start(target), seed, path: seed === url ? '' : isEmbed ? 'E' : 'L' };
  if (isCurrent) return entry;
  const isRobots = new URL(url).pathname === '/robots.txt';
  return isRobots
    ? { ...entry, path: 'P', kind: 'robots' }
    : { ...entry, id: `${target.id}.part`, path: 'E', kind: 'part' };
}

/** What a browser made of the page, if the archive is one of ours. */
function renderingOf({ survey }: Loading, served: Document): RenderedPage | undefined {
  const rows = served.isHtml
    ? survey.table.rows<{ kind: string; content: string }>(
        'SELECT kind, content FROM renderings WHERE url = ?',
        served.url,
      )
    : [];
  const [html, screenshot] = ['rendered', 'screenshot'].map((kind) => {
    const row = rows.findLast((one) => one.kind === kind);
    return row && Buffer.from(row.content, 'base64');
  });
  return html && { ...NOT_RENDERED, document: renderedDocument(served, html.toString()), screenshot };
}

export async function loadCaptures(loading: Loading, files: ArchiveFiles): Promise<Loaded> {
  const { backend, session, job, survey, admission, signal } = loading;
  const recall = createRecall(backend, session.ref.job);
  const loaded: Loaded = { unresolved: 0, backdated: 0 };
  let draft = session.draft(job);
  let [outcomes, done] = [0, 0];

  async function commit(): Promise<void> {
    if (!isBlank(draft)) await session.commit(draft, job);
    [draft, outcomes] = [session.draft(job), 0];
  }

  async function add(outcome: Outcome, { item }: Row): Promise<void> {
    addOutcome(draft, outcome, item);
    loading.onProgress?.(++done);
    if (++outcomes >= FULL.outcomes || draft.segment.size() >= FULL.bytes || signal?.aborted) await commit();
    signal?.throwIfAborted();
  }

  async function* rowsWhere(condition: string): AsyncGenerator<Row> {
    for (const rows of capturesWhere(survey, condition)) {
      const ids = rows.flatMap(({ id, isCurrent }) => (isCurrent ? id : []));
      const items = new Map(
        (await urlStore(backend.store, session.ref.job).read(ids)).map((item) => [item?.value.id, item]),
      );
      for (const row of rows) yield { ...row, item: row.isCurrent ? items.get(row.id) : undefined };
    }
  }

  async function begin(row: Row): Promise<[base: Outcome, before: Outcome | undefined]> {
    const [entry, previous] = [entryOf(loading, row), latestOutcomeOf(row.item?.value)];
    const { before, retired } = await reread(loading, await recallBefore(recall, { ...entry, before: previous }));
    return [
      { ...entry, disposition: 'succeeded', code: 0, step: 0, at: row.date || backend.clock.now(), previous, retired },
      before,
    ];
  }

  async function addLoss(row: Row, reason: string): Promise<void> {
    if (!row.isCurrent) return;
    const [base, before] = await begin(row);
    await add(
      withoutPage(base, before, { disposition: 'failed', code: Code.runtimeError, reason, notes: ['lost-record'] }),
      row,
    );
  }

  /** `original` is the stored response of the same URL that has this payload. */
  async function store(row: Row, fields: WarcFields, message: Message, spool: Spool, original?: Answer): Promise<void> {
    const { url, date } = row;
    const request = requestOf(url, row.request ? Buffer.from(row.request, 'base64') : undefined);
    const response = await responseOf(url, fields, message, request, spool);
    const [begun, before] = await begin(row);
    const post = postOf({
      url,
      method: request.method,
      headers: { 'content-type': request.header('content-type') ?? '' },
      body: request.body,
    });
    const base = {
      ...begun,
      code: response.status,
      ms: 0,
      notes: response.notes.length > 0 ? [...new Set(response.notes)] : undefined,
    };
    const capture = { ...captureOf(base, response), recordId: fields['warc-record-id'] };
    let reading: Reading = { outcome: base };
    if (row.isCurrent) {
      const served = new Document({ url, head: response, body: response.body, fetchedAt: date, run: session.ref.run });
      reading = await readPage(
        loading,
        base,
        before,
        served,
        { rendered: renderingOf(loading, served) },
        isStoredAs(capture, before),
      );
      if (reading.outcome.disposition === 'disregarded') return add(reading.outcome, row);
    }
    const result = await captured(loading, reading, original ? { ...base, answer: original } : before, capture);
    const placed = withCapture(draft.segment, result);
    const stored = reading.rendered ? withRenderingRecords(draft.segment, placed, reading.rendered) : placed;
    const answer = {
      ...stored.answer!,
      statedDigest: row.digest && row.digest !== capture.digest ? row.digest : undefined,
    };
    if (row.kind === 'response')
      survey.table.ask('UPDATE captures SET answer = ? WHERE seq = ?', JSON.stringify(answer), row.seq);
    // A page that goes back in time has not changed.
    const isBackdated = date < ((before && pageOf(before))?.checkedAt ?? 0) - 1000;
    loaded.backdated += Number(isBackdated);
    await add({ ...stored, answer, post, changes: isBackdated ? undefined : stored.changes }, row);
  }

  async function storeRevisit(row: Row, spool: Spool): Promise<void> {
    const { fields, block } = JSON.parse(row.detail!) as { fields: WarcFields; block: string };
    const own = session.ref.job;
    const original = await originalOf(
      survey,
      { storage: backend, job: own, identify: admission.identify },
      row,
      fields,
    );
    const read = async ({ body }: Answer) => readRecord(await readMember(backend.blobs, own, body), spool);
    const record =
      original && (await unlessDamaged(readingWarc(backend.blobs, own, original.body.segment, () => read(original))));
    if (!record) return (loaded.unresolved++, addLoss(row, NO_ORIGINAL));
    const revisit: ForeignRecord = { offset: 0, fields, block: bodyFrom(Buffer.from(block, 'base64')) };
    // Another URL's payload is copied, since a page is read under the URL of its record.
    await store(
      row,
      fields,
      messageOfRevisit(revisit, record),
      spool,
      row.isCurrent && original.body.url === row.url ? original : undefined,
    );
  }

  const responses = rowsWhere("kind = 'response'");
  let { value: row } = await responses.next();
  let seq = 0;
  for (const source of files.warcs)
    for await (const record of readRecords(source, (fields) => (isCaptureType(fields['warc-type']) ? Infinity : 0))) {
      if (++seq !== row?.seq || 'fault' in record) continue;
      await withSpool((spool) => store(row, record.fields, messageIn(record, spool)!, spool), { budget: null });
      ({ value: row } = await responses.next());
    }
  await commit();
  for await (const other of rowsWhere("kind != 'response'"))
    await (other.kind === 'damaged'
      ? addLoss(other, other.detail!)
      : withSpool((spool) => storeRevisit(other, spool), { budget: null }));
  await commit();
  return loaded;
}
