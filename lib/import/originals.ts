/** Finds the response that a revisit record refers to, among an import's files or in the job's earlier runs. */
import type { Storage } from '../archive/commits.ts';
import { type Answer, pageOf } from '../archive/outcome.ts';
import { urlHistory } from '../reader/url-history.ts';
import type { Target } from '../scope/url.ts';
import { targetOf, type WarcFields } from './records.ts';
import type { Capture, Survey } from './survey.ts';

const secondOf = (date: number): number => Math.floor(date / 1000);

export async function originalOf(
  { table }: Survey,
  { storage, job, identify }: { storage: Storage; job: string; identify(url: string): Target | undefined },
  revisit: Capture,
  fields: WarcFields,
): Promise<Answer | undefined> {
  const target = identify(targetOf(fields, 'warc-refers-to-target-uri') ?? '') ?? revisit;
  const second = secondOf(Date.parse(fields['warc-refers-to-date'] ?? '')) || null;
  // A 304 names no payload, and vouches for the last one before it.
  const isUnmodified = revisit.status === 304 || /not-modified/.test(fields['warc-profile'] ?? '');
  const inFiles = (condition: string, ...values: unknown[]): unknown =>
    table.ask(`SELECT answer FROM captures WHERE answer IS NOT NULL AND ${condition} LIMIT 1`, ...values);
  const found =
    inFiles('recordId = ?', fields['warc-refers-to'] ?? null) ??
    inFiles('id = ? AND digest = ?', target.id, revisit.digest) ??
    inFiles('id = ? AND cast(date / 1000 AS INTEGER) = ?', target.id, second) ??
    inFiles('digest = ?', revisit.digest) ??
    (isUnmodified
      ? inFiles('id = ? AND status = 200 AND date <= ? ORDER BY date DESC', target.id, revisit.date)
      : undefined);
  if (typeof found === 'string') return JSON.parse(found) as Answer;

  for await (const { outcome } of urlHistory(storage, job, target.url)) {
    const page = pageOf(outcome);
    if (!page) continue;
    const isNamed =
      [page.digest, page.statedDigest].includes(revisit.digest ?? '') ||
      [page.body.at, page.checkedAt].map(secondOf).includes(second!);
    if (isNamed || (isUnmodified && page.status === 200 && page.checkedAt <= revisit.date)) return page;
  }
  return undefined;
}
