/** A first reading of an import's files, into a temporary table: which capture of each URL counts, and what belongs to it. */
import { RESOURCES } from '../archive/warc.ts';
import { openSqlite, type SqliteFile } from '../backends/local/sqlite.ts';
import { chunksOf } from '../fetch/body/body.ts';
import { redirectTarget } from '../fetch/headers.ts';
import { MAX_HEAD_BYTES, type ReceivedHead } from '../fetch/http/head.ts';
import type { Target } from '../scope/url.ts';
import type { ArchiveFiles, Source } from './files.ts';
import { type DamagedRecord, type ForeignRecord, readRecords, targetOf, type WarcFields } from './records.ts';
import { headIn, requestOf } from './responses.ts';
import { isNamedManifest, LARGEST_MANIFEST, streamFilesIn } from './streams.ts';

/** A response, a resource or a revisit. A `damaged` one is known only by its URL. */
export interface Capture {
  /** Its place among all the records of the files. */
  seq: number;
  kind: 'response' | 'revisit' | 'damaged';
  id: string;
  url: string;
  date: number;
  status: number;
  recordId: string | null;
  digest: string | null;
  /** Of a URL's captures, the latest of those with the highest rank counts. None of rank 0 does. */
  rank: number;
  isCurrent: number;
  isHtml: number;
  isEmbed: number;
  isSeed: number;
  /** In Base64. */
  request: string | null;
  /** A revisit's fields and block as JSON, or what is wrong with a damaged record. */
  detail: string | null;
}

export interface Survey {
  table: SqliteFile;
  damaged: DamagedRecord[];
  /** How many records are damaged. Only the first are listed. */
  damagedCount: number;
}

const TABLES = `
  CREATE TABLE file.captures (seq INTEGER PRIMARY KEY, kind, id, url, date, status, recordId, digest, rank, isHtml, isEmbed,
    detail, concurrent, isCurrent DEFAULT 0, isSeed DEFAULT 0, request, answer);
  CREATE TABLE file.requests (seq INTEGER PRIMARY KEY, url, recordId, concurrent, isGet, isEmbed, block);
  CREATE TABLE file.hints (id, isSeed, isEmbed);
  CREATE TABLE file.renderings (url, kind, content);`;

const JOINS = `
  CREATE INDEX file.byId ON captures (id, date);
  CREATE INDEX file.byRecord ON captures (recordId);
  CREATE INDEX file.byDigest ON captures (digest);
  CREATE INDEX file.byConcurrent ON requests (concurrent);
  CREATE INDEX file.byRequestId ON requests (recordId);
  CREATE INDEX file.byHint ON hints (id);
  CREATE INDEX file.byPage ON renderings (url);
  UPDATE captures AS c SET request = coalesce(
    (SELECT seq FROM requests WHERE concurrent = c.recordId),
    (SELECT seq FROM requests WHERE recordId = c.concurrent),
    (SELECT seq FROM requests WHERE seq IN (c.seq - 1, c.seq + 1) AND url = c.url AND concurrent IS NULL));
  UPDATE captures AS c SET rank = rank * r.isGet, isEmbed = coalesce(r.isEmbed, c.isEmbed) FROM requests AS r WHERE r.seq = c.request;
  UPDATE captures AS c SET isSeed = h.isSeed, isEmbed = h.isEmbed
    FROM (SELECT id, max(isSeed) AS isSeed, min(isEmbed) AS isEmbed FROM hints GROUP BY id) AS h WHERE h.id = c.id;
  UPDATE captures SET isCurrent = 1 WHERE seq IN (SELECT seq FROM
    (SELECT seq, row_number() OVER (PARTITION BY id ORDER BY rank DESC, date DESC, seq DESC) AS place FROM captures WHERE rank > 0)
    WHERE place = 1);`;

const MOST_LISTED = 1000;
const KEPT_BYTES: Record<string, number> = {
  request: 1_000_000,
  metadata: 10_000,
  response: MAX_HEAD_BYTES,
  revisit: MAX_HEAD_BYTES,
};
const LARGEST_RENDERING = 20_000_000;
const EMBED_TYPE = /^(?:image|font|video|audio)\/|^text\/(?:css|vtt)$|script$|font|mpegurl|dash|wasm/;
const VAGUE_TYPE = /^(?:|text\/plain|\w+\/octet-stream)$/;
const EMBED_NAME = /^[^?]*\.(?:css|m?js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|eot|mp[34]|webm)(?:\?|$)/i;

export const isCaptureType = (type: string | undefined): boolean =>
  type === 'response' || type === 'revisit' || type === 'resource';

const renderingIn = (fields: WarcFields): [string, { prefix: string }] | undefined =>
  Object.entries(RESOURCES).find(([, { prefix }]) => targetOf(fields)?.startsWith(prefix));

function wanted(fields: WarcFields): number {
  if (renderingIn(fields)) return LARGEST_RENDERING;
  return isNamedManifest(targetOf(fields) ?? '') ? LARGEST_MANIFEST : (KEPT_BYTES[fields['warc-type'] ?? ''] ?? 0);
}

/** A redirect to another spelling of its own URL, an outage and a fragment say less of a page than any other answer. */
function rankOf({ fields }: ForeignRecord, head: ReceivedHead | undefined, target: Target, identify: Identify): number {
  if (head?.status === 206 || new URL(target.url).pathname === '/robots.txt') return 0;
  const location = head && redirectTarget(head, target.url);
  const isOutage = head && (head.status >= 500 || head.status === 429);
  const isCut = fields['warc-truncated'] && fields['warc-type'] !== 'revisit';
  return isOutage || isCut || (location && identify(location)?.id === target.id) ? 2 : 3;
}

type Identify = (url: string) => Target | undefined;

function* linesOf(source: Source): Generator<string> {
  let rest = '';
  for (const chunk of chunksOf(source)) {
    const lines = (rest + chunk.toString('latin1')).split('\n');
    rest = lines.pop()!.slice(0, 100_000);
    yield* lines;
  }
  yield rest;
}

export async function surveyOf(files: ArchiveFiles, identify: Identify, signal?: AbortSignal): Promise<Survey> {
  const table = openSqlite('', 'PRAGMA temp_store = FILE');
  const survey: Survey = { table, damaged: [], damagedCount: 0 };
  const insert = (into: string, row: Record<string, unknown>): unknown =>
    table.ask(
      `INSERT INTO ${into} (${Object.keys(row).join()}) VALUES (${Object.keys(row)
        .map(() => '?')
        .join()})`,
      ...Object.values(row).map((value) => (typeof value === 'boolean' ? Number(value) : (value ?? null))),
    );

  function addDamage(seq: number, damage: DamagedRecord): void {
    if (survey.damagedCount++ < MOST_LISTED) survey.damaged.push(damage);
    const target = isCaptureType(damage.type) ? identify(damage.url ?? '') : undefined;
    const detail = `its record at byte ${damage.offset} of ${damage.file} is damaged: ${damage.fault}`;
    if (target)
      insert('captures', {
        seq,
        kind: 'damaged',
        id: target.id,
        url: target.url,
        date: 0,
        rank: 1,
        isEmbed: EMBED_NAME.test(target.url),
        detail,
      });
  }

  function addCapture(seq: number, record: ForeignRecord, target: Target, file: string): void {
    const { fields, block } = record;
    const [head, date, type] = [headIn(record)?.head, Date.parse(fields['warc-date'] ?? ''), fields['warc-type']];
    const fault = Number.isNaN(date) ? 'it has no date' : !head && type !== 'revisit' && 'it holds no HTTP response';
    if (fault) return addDamage(seq, { file, offset: record.offset, url: target.url, type, fault });
    const isRevisit = type === 'revisit' || head!.status === 304;
    insert('captures', {
      seq,
      kind: isRevisit ? 'revisit' : 'response',
      id: target.id,
      url: target.url,
      date,
      status: head?.status,
      recordId: fields['warc-record-id'],
      concurrent: fields['warc-concurrent-to'],
      digest: fields['warc-payload-digest'],
      rank: rankOf(record, head, target, identify),
      isHtml: head?.type.includes('html') ?? !EMBED_NAME.test(target.url),
      isEmbed:
        head?.status === 200 && !VAGUE_TYPE.test(head.type) ? EMBED_TYPE.test(head.type) : EMBED_NAME.test(target.url),
      detail: isRevisit ? JSON.stringify({ fields, block: block.bytes().toString('base64') }) : undefined,
    });
  }

  async function addStreamFiles(record: ForeignRecord, { url }: Target): Promise<void> {
    for (const target of (await streamFilesIn(record, url)).map((file) => identify(file)))
      if (target) insert('hints', { id: target.id, isSeed: false, isEmbed: true });
  }

  async function add(seq: number, record: ForeignRecord, file: string): Promise<void> {
    const { fields, block } = record;
    const [type, written] = [fields['warc-type'], targetOf(fields) ?? ''];
    const [kind, { prefix } = { prefix: '' }] = renderingIn(fields) ?? [];
    if (kind && block.size < LARGEST_RENDERING)
      insert('renderings', { url: written.slice(prefix.length), kind, content: block.bytes().toString('base64') });
    const target = /^https?:/i.test(written) ? identify(written) : undefined;
    if (!target) return;
    if (type === 'response') await addStreamFiles(record, target);
    if (isCaptureType(type)) return addCapture(seq, record, target, file);
    if (type === 'request') {
      const request = requestOf(target.url, block.bytes());
      const purpose = request.header('sec-fetch-dest');
      insert('requests', {
        seq,
        url: target.url,
        recordId: fields['warc-record-id'],
        concurrent: fields['warc-concurrent-to'],
        isGet: request.method === 'GET',
        isEmbed: purpose && purpose !== 'document',
        block: Buffer.concat([request.head, request.body ?? Buffer.alloc(0)]).toString('base64'),
      });
    }
    // Heritrix says how it came to each URL.
    const way = type === 'metadata' && /^(?:seed:|hopsFromSeed: *(\S*))/m.exec(block.bytes().toString('latin1'));
    if (way) insert('hints', { id: target.id, isSeed: !way[1], isEmbed: /[EX]R*$/.test(way[1] ?? '') });
  }

  try {
    table.exec(`${TABLES} BEGIN`);
    let seq = 0;
    for (const source of files.warcs)
      for await (const record of readRecords(source, wanted)) {
        signal?.throwIfAborted();
        if ('fault' in record) addDamage(++seq, record);
        else await add(++seq, record, source.name);
      }
    for (const list of files.pageLists)
      for (const line of linesOf(list)) {
        const target = identify(/"url":\s*"([^"\\]+)"/.exec(line)?.[1] ?? '');
        if (target) insert('hints', { id: target.id, isSeed: /"seed":\s*true/.test(line), isEmbed: false });
      }
    table.exec(`${JOINS} COMMIT`);
    return survey;
  } catch (error) {
    table.exec('ROLLBACK');
    table.close();
    throw error;
  }
}

const ROWS_A_READ = 100;

/** The captures that meet a condition, in the order of the files, a few at a time. */
export function* capturesWhere({ table }: Survey, condition: string): Generator<Capture[]> {
  const query = `SELECT c.seq, kind, id, c.url, date, status, c.recordId, digest, rank, isCurrent, isHtml, c.isEmbed, isSeed, detail,
    r.block AS request FROM captures AS c LEFT JOIN requests AS r ON r.seq = c.request
    WHERE c.seq > ? AND (${condition}) ORDER BY c.seq LIMIT ${ROWS_A_READ}`;
  for (let rows = table.rows<Capture>(query, 0); rows.length > 0; rows = table.rows<Capture>(query, rows.at(-1)!.seq))
    yield rows;
}
