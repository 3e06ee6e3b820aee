import { readDocument } from '../../archive/bodies.ts';
import type { Document } from '../../document/document.ts';
import { GossamerError } from '../../errors.ts';
import { chunksOf, MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { withSpool } from '../../fetch/body/spool.ts';
import { formatSize } from '../../job/units.ts';
import { findPage, type GetOptions, type StoredPage } from '../../operations/lookup.ts';
import { isoTime } from '../../wording.ts';
import { forTerminal } from '../destination.ts';
import { type RunFlags, withRun } from '../job-run.ts';
import { printLine, say, write } from '../output.ts';

/** A terminal gets text, decoded and with its control characters spelt out. */
function shown({ url, type, size, text }: Document): string {
  if (size <= MAX_READ_BYTES && !text.includes('\0')) return forTerminal(text.endsWith('\n') ? text : `${text}\n`);
  throw new GossamerError('USAGE', `${url} is ${formatSize(size)} of ${type || 'binary data'}. Redirect it to a file.`);
}

/** Text is decoded. Anything else is in Base64, so that no byte is lost. */
function asJson(page: Document, { status, checkedAt }: StoredPage['answer']): object {
  const { url, type, size, body } = page;
  if (size > MAX_READ_BYTES)
    throw new GossamerError('USAGE', `${url} is ${formatSize(size)}, too much for JSON. Leave out --json.`);
  const isText = page.isHtml || /^text\/|[/+](json|xml|javascript)$/.test(type);
  const content = isText ? { text: page.text } : { base64: body.toString('base64') };
  return { url, status, type, bytes: size, fetchedAt: isoTime(checkedAt), ...content };
}

export const run = (flags: RunFlags & GetOptions, name: string, url: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const { answer, capture, warnings } = await findPage(backend, run, url, flags);
    warnings.forEach(say);
    await withSpool(async (spool) => {
      const page = await readDocument(backend.blobs, run.job, capture, { spool });
      if (flags.json) return printLine(JSON.stringify(asJson(page, answer)));
      if (process.stdout.isTTY) return write(shown(page));
      for (const chunk of chunksOf(page.content)) await write(chunk);
    });
  });
