import { readDocument } from '../../archive/bodies.ts';
import type { RunOutcome } from '../../reader/url-history.ts';
import { type Answer, type Capture, pageOf, readableOf } from '../../archive/outcome.ts';
import { runOf } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { chunksOf, MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { withSpool } from '../../fetch/body/spool.ts';
import { formatSize } from '../../job/units.ts';
import type { Document } from '../../document/document.ts';
import { isoTime } from '../../wording.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { forTerminal } from '../destination.ts';
import { printLine, say, write } from '../output.ts';
import { lookUp } from './lookup.ts';

interface GetFlags extends Flags {
  run?: number;
  original?: boolean;
  screenshot?: boolean;
}

async function latestUpTo(history: AsyncIterable<RunOutcome>, run: number): Promise<RunOutcome | undefined> {
  for await (const entry of history) if (entry.run <= run) return entry;
  return undefined;
}

/** The page to print. Whatever is surprising about it is said on stderr. */
function pageIn(flags: GetFlags, name: string, wanted: number, { run, outcome }: RunOutcome): Answer {
  const { url, disposition, answer, reason = `code ${outcome.code}` } = outcome;
  const page = pageOf(outcome);
  const miss =
    run < wanted || disposition === 'kept'
      ? `Run ${wanted} has not fetched ${url}`
      : `${url} ${disposition === 'failed' ? 'failed' : 'was disregarded'} in run ${run} (${reason})`;
  if (!page) throw new GossamerError('NOT_FOUND', `${miss}. For more: ${suggestion(flags, 'why', name, url)}`);
  if (page.location) {
    const next = suggestion(flags, 'get', name, page.location, ...(flags.run ? ['--run', String(flags.run)] : []));
    throw new GossamerError('NOT_FOUND', `${url} redirects with ${page.status} to ${page.location}. Try: ${next}`);
  }
  if (run < wanted || !answer) say(`${miss}. This is the page as of ${isoTime(page.checkedAt)}.`);
  if (page.status >= 400) say(`The server answered ${page.status}. This is the body that came with it.`);
  return page;
}

/** A terminal gets text, decoded and with its control characters spelt out. */
function shown({ url, type, size, text }: Document): string {
  if (size <= MAX_READ_BYTES && !text.includes('\0')) return forTerminal(text.endsWith('\n') ? text : `${text}\n`);
  throw new GossamerError('USAGE', `${url} is ${formatSize(size)} of ${type || 'binary data'}. Redirect it to a file.`);
}

/** Text is decoded. Anything else is in Base64, so that no byte is lost. */
function asJson(page: Document, { status, checkedAt }: Answer): object {
  const { url, type, size, body } = page;
  if (size > MAX_READ_BYTES)
    throw new GossamerError('USAGE', `${url} is ${formatSize(size)}, too much for JSON. Leave out --json.`);
  const isText = page.isHtml || /^text\/|[/+](json|xml|javascript)$/.test(type);
  const content = isText ? { text: page.text } : { base64: body.toString('base64') };
  return { url, status, type, bytes: size, fetchedAt: isoTime(checkedAt), ...content };
}

function recordOf({ original, screenshot }: GetFlags, url: string, answer: Answer): Capture {
  if (!screenshot) return original ? answer.body : readableOf(answer);
  if (answer.screenshot) return answer.screenshot;
  throw new GossamerError(
    'NOT_FOUND',
    `${url} has no screenshot. Only a rendered page of a job with render.screenshot has one.`,
  );
}

export const run = (flags: GetFlags, name: string, url: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const { job, run } = await runOf(backend, name, flags.run);
    const entry = await latestUpTo(await lookUp(backend, flags, name, url), run);
    if (!entry) {
      const others = suggestion(flags, 'history', name, url);
      throw new GossamerError(
        'NOT_FOUND',
        `Run ${run} of ${name} has not stored ${url}. For the runs that have: ${others}`,
      );
    }
    const answer = pageIn(flags, name, run, entry);
    await withSpool(async (spool) => {
      const page = await readDocument(backend.blobs, job, recordOf(flags, url, answer), { spool });
      if (flags.json) return printLine(JSON.stringify(asJson(page, answer)));
      if (process.stdout.isTTY) return write(shown(page));
      for (const chunk of chunksOf(page.content)) await write(chunk);
    });
  });
