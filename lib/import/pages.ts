/** The pages of WARC and WACZ files, for trying extractors without a job. */
import { Document } from '../document/document.ts';
import { createSpool } from '../fetch/body/spool.ts';
import { parseWebUrl } from '../scope/url.ts';
import { openArchives } from './files.ts';
import { type DamagedRecord, readRecords, targetOf } from './records.ts';
import { messageIn, requestOf, responseOf } from './responses.ts';

const NO_PAGE = /^(?:image|font|video|audio)\/|^text\/css$|script$/;

/** Every response with the status 200 that is no picture, style or script. A page lasts until the next is read. */
export async function* pagesIn(path: string): AsyncGenerator<Document | DamagedRecord> {
  const files = await openArchives([path]);
  const spool = createSpool({ budget: null });
  try {
    for (const source of files.warcs)
      for await (const record of readRecords(source, (fields) => (fields['warc-type'] === 'response' ? Infinity : 0))) {
        spool.release();
        if ('fault' in record) yield record;
        if ('fault' in record || record.fields['warc-type'] !== 'response') continue;
        const [url, message] = [parseWebUrl(targetOf(record.fields) ?? '')?.href, messageIn(record, spool)];
        if (!url || message?.head.status !== 200 || NO_PAGE.test(message.head.type) || url.endsWith('/robots.txt'))
          continue;
        const response = await responseOf(url, record.fields, message, requestOf(url, undefined), spool);
        const fetchedAt = Date.parse(record.fields['warc-date'] ?? '') || Date.now();
        yield new Document({ url, head: response, body: response.body, fetchedAt, run: 1 });
      }
  } finally {
    spool.release();
    files.close();
  }
}
