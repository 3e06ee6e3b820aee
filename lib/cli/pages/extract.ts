import { pathToFileURL } from 'node:url';
import { openReader } from '../../reader/run-reader.ts';
import { storedPages } from '../../reader/stored.ts';
import { type Answer, isEmbed, type Outcome, pageOf } from '../../archive/outcome.ts';
import { GossamerError } from '../../errors.ts';
import { loadJobFile } from '../../job/file.ts';
import { type Job, jobSchema } from '../../job/schema.ts';
import { countFields, type FieldCounts, filledFieldsOf, filledLines } from '../../pipeline/filled-fields.ts';
import { createPipeline, extractRecords, Document, type Pipeline } from '../../pipeline/index.ts';
import { parseWebUrl } from '../../scope/url.ts';
import type { Flags } from '../command.ts';
import { printLine, say } from '../output.ts';
import { readSavedFile } from './saved-file.ts';

interface ExtractFlags extends Flags {
  url?: string;
  job?: string;
  name?: string;
  run?: number;
}

interface Trial {
  pipeline: Pipeline;
  counts: FieldCounts;
}

const ARCHIVE_NAME = /\.(?:warc(?:\.gz)?|wacz)$/i;
const JSON_FILES: [RegExp, string][] = [
  [/\.json(\.gz)?$/i, 'application/json'],
  [/\.(jsonl|ndjson)(\.gz)?$/i, 'application/x-ndjson'],
];

function checkUsage({ url, job, name, run }: ExtractFlags, files: string[]): void {
  const refuse = (message: string): never => {
    throw new GossamerError('USAGE', message);
  };
  if (url !== undefined && !parseWebUrl(url)) refuse(`--url is "${url}". Give an http or https URL.`);
  if (files.length > 0 && (run ?? name) !== undefined) refuse('--run and --name read stored pages, so give no files.');
  if (files.length === 0 && !job && !name) refuse("Give saved pages, or --job JOB.yaml for that job's stored pages.");
  if (files.length === 0 && url) refuse('Stored pages have their own URLs. Leave out --url, or give saved pages.');
}

function jobWithExtractors(path: string | undefined): Job {
  const plain = { ...jobSchema.parse({ extract: 'product' }), name: '' };
  if (path === undefined) return plain;
  const { job } = loadJobFile(path);
  return job.extract.length > 0 ? job : { ...job, extract: plain.extract };
}

async function printRecords(
  { pipeline, counts }: Trial,
  page: Document,
  source: { file: string } | { url: string },
): Promise<void> {
  const { records, errors } = await extractRecords(pipeline, page);
  for (const { type, url: _url, sources: _sources, ...fields } of records)
    countFields(counts, { type: type as string, fields });
  await printLine(JSON.stringify({ ...source, records, ...(errors.length > 0 && { errors }) }));
  for (const { valve, message } of errors) {
    say(`gossamer: ${valve} failed on ${Object.values(source)[0]}: ${message}`);
    process.exitCode = 1;
  }
}

/** Each page of a web archive has a line of its own. */
async function fromArchive(trial: Trial, file: string): Promise<void> {
  const { pagesIn } = await import('../../import/pages.ts');
  for await (const page of pagesIn(file)) {
    if (page instanceof Document) await printRecords(trial, page, { url: page.url });
    else {
      say(`gossamer: ${(await import('../../import/records.ts')).describeDamage(page)}`);
      process.exitCode = 1;
    }
  }
}

/** A file that cannot be read has its line too, and costs the others nothing. */
async function fromFiles(trial: Trial, files: string[], url: string | undefined): Promise<void> {
  for (const file of files) {
    try {
      const body = ARCHIVE_NAME.test(file) ? undefined : await readSavedFile(file);
      if (!body || body.toString('latin1', 0, 7) === 'WARC/1.') {
        await fromArchive(trial, file);
        continue;
      }
      const page = new Document({
        url: parseWebUrl(url ?? '')?.href ?? pathToFileURL(file).href,
        head: { status: 200, type: JSON_FILES.find(([ending]) => ending.test(file))?.[1] ?? 'text/html', headers: {} },
        body,
        fetchedAt: Date.now(),
        run: 1,
      });
      await printRecords(trial, page, { file });
    } catch (error) {
      if (!(error instanceof GossamerError)) throw error;
      await printLine(JSON.stringify({ file, records: [], errors: [{ valve: 'file', message: error.message }] }));
      say(`gossamer: ${error.message}`);
      process.exitCode = 1;
    }
  }
}

function goodPage(outcome: Outcome): Answer | undefined {
  const page = pageOf(outcome);
  return page?.status === 200 && !isEmbed(outcome) ? page : undefined;
}

async function fromRun(trial: Trial, flags: ExtractFlags, name: string): Promise<void> {
  const { withWholeRun } = await import('../job-run.ts');
  await withWholeRun(flags, name, async (backend, run) => {
    const reader = await openReader(backend, run);
    for await (const page of storedPages(reader, goodPage)) await printRecords(trial, page, { url: page.url });
  });
}

export async function run(flags: ExtractFlags, files: string[]): Promise<void> {
  checkUsage(flags, files);
  const job = jobWithExtractors(flags.job);
  if (files.length > 0 && !flags.url && [...job.extract, ...job.filters, ...job.valves].some(({ match }) => match)) {
    say('Parts of this job apply only to URLs that they "match". Give --url for them to apply.');
  }
  const trial: Trial = { pipeline: await createPipeline(job), counts: new Map() };
  try {
    await (files.length > 0 ? fromFiles(trial, files, flags.url) : fromRun(trial, flags, flags.name ?? job.name));
    for (const line of filledLines(filledFieldsOf(trial.counts, job.extract))) say(line);
  } finally {
    await trial.pipeline.close();
  }
}
