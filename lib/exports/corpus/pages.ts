/** A run's pages as Markdown, with those that are removed and those that give no text. */
import { readDocument } from '../../archive/bodies.ts';
import { type Answer, type Outcome, readableOf } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import { latestOutcomeOf } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import type { Job } from '../../job/schema.ts';
import { Document } from '../../document/document.ts';
import { kindOf } from '../../document/kind.ts';
import { convertPage } from '../../markdown/index.ts';
import type { Anchor, Conversion, PageMarks } from '../../markdown/types.ts';
import { markdownOptionsOf } from '../../pipeline/extractors/markdown-options.ts';
import { endIdleThreads } from '../../threads/index.ts';
import { isoTime } from '../../wording.ts';
import type { MarkdownPage } from '../markdown.ts';
import type { LeftOutPage } from './left-out.ts';
import { type RunReader, openReader, currentPages } from '../../reader/run-reader.ts';
import { readPages } from '../../reader/stored.ts';
import { type StoredVersion, type Version, versionAt, versionIn, versionOf } from './versions.ts';
import { unlessDamaged } from '../../archive/damage.ts';

export interface CorpusOptions {
  /** Only what differs from this run. */
  since?: number;
  /** False leaves out the addresses of links and images, whatever the job says. */
  links?: boolean;
  /** Only these pages. */
  only?(outcome: Outcome): boolean;
  /** Hears how many URLs have been dealt with. */
  onProgress?(done: number): void;
}

export interface PageEntry {
  is: 'page';
  url: string;
  page: MarkdownPage;
  isPlainText: boolean;
  anchors?: Anchor[];
  marks?: PageMarks;
  /** What its `meta` and its headers tell robots. */
  robots?: string[];
}

export type CorpusEntry =
  | PageEntry
  /** `wasIn` says that the run which it is compared with had it in its corpus. */
  | ({ is: 'left-out'; wasIn?: boolean } & LeftOutPage)
  | { is: 'removed'; url: string }
  | { is: 'textless'; url: string; problem: string };

interface CorpusPage extends StoredVersion {
  url: string;
  isEmbed: boolean;
  /** The page as of the run that it is compared with. */
  former?: Answer;
}

const NEVER_TEXT = /^(?:image|audio|video|font)\//;
/** So many small pages are converted at once, which keeps the threads busy. */
const [AT_ONCE, SMALL_PAGE] = [16, 1_000_000];

const digestOf = (answer: Answer): string => (answer.rendered ?? answer).digest;
const isStored = (version: Version): version is StoredVersion => typeof version === 'object';
/** A URL that is now out of scope, or that redirects for the time being, is neither a page nor removed. */
export const isSetAside = (outcome: Outcome): boolean =>
  outcome.disposition === 'disregarded' ||
  (outcome.answer !== undefined &&
    outcome.answer.status > 200 &&
    outcome.answer.status < 400 &&
    versionIn(outcome) !== 'removed');

/** Returns a function that looks up any URL's version in any run, by the URL's id. */
export function versionFinder({ storage, job }: RunReader): (id: string, run: number) => Promise<Version> {
  const recall = createRecall(storage, job);
  return async (id, run) => {
    const [state] = await urlStore(storage.store, job).read([id]);
    return versionAt(recall, id, latestOutcomeOf(state?.value), run);
  };
}

/** The URLs that were removed after one run and before this one. Nothing brings such a URL into later runs. */
async function removedBetween(reader: RunReader, since: number): Promise<Map<string, string>> {
  const urls = new Map<string, string>();
  for (let run = since + 1; run < reader.run; run++) {
    for await (const outcomes of currentPages(await openReader(reader.storage, { job: reader.job, run }))) {
      for (const outcome of outcomes)
        if (outcome.previous && versionIn(outcome) === 'removed') urls.set(outcome.id, outcome.url);
    }
  }
  return urls;
}

export async function* corpusEntries(
  reader: RunReader,
  job: Job,
  options: CorpusOptions = {},
): AsyncGenerator<CorpusEntry> {
  const { since, links, only, onProgress } = options;
  if (since !== undefined && since >= reader.run) return;
  const { blobs } = reader.storage;
  const recall = createRecall(reader.storage, reader.job);
  const optionsFor = markdownOptionsOf(job.extract);
  const dropped = since === undefined ? new Map<string, string>() : await removedBetween(reader, since);
  let done = 0;

  /** Returns what can be told without the page's body. */
  async function judge(outcome: Outcome): Promise<CorpusPage | CorpusEntry | undefined> {
    if (isSetAside(outcome)) return undefined;
    const { id, url, path, previous } = outcome;
    dropped.delete(id);
    const version = await versionOf(recall, outcome);
    const old = since === undefined ? undefined : await versionAt(recall, id, previous, since);
    const former = isStored(old) ? old.answer : undefined;
    const isEmbed = /[EV]R*$/.test(path);
    if (version === 'removed')
      return since === undefined || (former && !NEVER_TEXT.test(former.type)) ? { is: 'removed', url } : undefined;
    if (!version)
      return outcome.blocked && !isEmbed ? { is: 'textless', url, problem: 'the site refused it' } : undefined;
    if (former && digestOf(former) === digestOf(version.answer)) return undefined;
    const { type } = version.answer;
    if (!NEVER_TEXT.test(type)) return { ...version, url, isEmbed, former };
    return isEmbed ? undefined : { is: 'textless', url, problem: `its type is ${type}` };
  }

  async function convert(
    { url, answer, former, isEmbed, ...stored }: CorpusPage,
    document: Document,
  ): Promise<CorpusEntry | undefined> {
    const read = (page: Document): Promise<Conversion> =>
      convertPage(page, { ...optionsFor(url), ...(links === false && { links }) });
    const { title, markdown, anchors, marks, problem = stored.problem } = await read(document);
    if (!markdown) return isEmbed ? undefined : { is: 'textless', url, problem: problem! };
    const formerly = former && (await unlessDamaged(readDocument(blobs, reader.job, { ...readableOf(former), url })));
    const old = formerly && (await read(formerly));
    if (old?.title === title && old.markdown === markdown) return undefined;
    const page = { url, title, fetchedAt: isoTime(answer.checkedAt), ...(problem && { problem }), markdown };
    const robots = [marks?.robots ?? [], document.head.headers['x-robots-tag'] ?? []].flat();
    return { is: 'page', url, page, isPlainText: kindOf(document) === 'text', anchors, marks, robots };
  }

  async function* converted(wanted: CorpusPage[]): AsyncGenerator<CorpusEntry | undefined> {
    const running: Promise<CorpusEntry | undefined>[] = [];
    for await (const [item, document] of readPages(reader, wanted)) {
      const isSmall = document.size <= SMALL_PAGE;
      running.push(convert(item, isSmall ? new Document(document.source) : document));
      // It is awaited in its turn, and must not count as unhandled until then.
      running.at(-1)!.catch(() => {});
      while (running.length > (isSmall ? AT_ONCE : 0)) yield await running.shift();
    }
    for (const entry of running) yield await entry;
  }

  try {
    for await (const outcomes of currentPages(reader)) {
      const wanted: CorpusPage[] = [];
      for (const outcome of only ? outcomes.filter(only) : outcomes) {
        const found = await judge(outcome);
        if (found && 'answer' in found) wanted.push(found);
        else if (found) yield found;
      }
      done += outcomes.length - wanted.length;
      onProgress?.(done);
      for await (const entry of converted(wanted)) {
        onProgress?.(++done);
        if (entry) yield entry;
      }
    }
  } finally {
    endIdleThreads();
  }
  const find = versionFinder(reader);
  for (const [id, url] of dropped) {
    if ((await find(id, reader.run)) === 'removed' && isStored(await find(id, since!))) yield { is: 'removed', url };
  }
}
