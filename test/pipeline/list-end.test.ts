import { expect, it } from 'vitest';
import { Document } from '../../lib/document/document.ts';
import { isPastTheEnd, whyBrokenOff } from '../../lib/pipeline/list-end.ts';

const answer = (body, status = 200) =>
  new Document({
    url: 'https://shop.example/?page=2',
    head: { status, type: body.startsWith('<') ? 'text/html' : 'application/json', headers: {} },
    body: Buffer.from(body),
    fetchedAt: 0,
    run: 1,
  });
const COUNTED = { pages: 1 };
const PROMISED = { pages: 1, isPromised: true };

it.each([
  ['{"error":"rate limited"}', { ...COUNTED, isShort: true }, true],
  ['{"success":false}', undefined, true],
  ['{"message":"API rate limit exceeded"}', COUNTED, true],
  ['{"error":"no data for this cursor"}', PROMISED, true],
  ['{"items":null}', PROMISED, true],
  ['<p>Application error', COUNTED, true],
  ['{"items":null}', { ...PROMISED, isShort: true }, false],
  ['{"items":null,"errors":[],"status":"ok"}', COUNTED, false],
  ['{"error":"There is nothing here"}', COUNTED, false],
  ['<p>No more open jobs.', PROMISED, false],
])('%s after %j breaks a list off: %s', (body, after, isBroken) => {
  expect(whyBrokenOff(answer(body), after, true) !== undefined).toBe(isBroken);
});

it.each([
  ['{"code":"rest_post_invalid_page_number"}', 400, COUNTED, true],
  ['{}', 422, { ...COUNTED, isShort: true }, true],
  ['', 204, COUNTED, true],
  ['{"error":"bad key"}', 400, COUNTED, false],
  ['{"error":"out of range"}', 400, PROMISED, false],
  ['{}', 500, { ...COUNTED, isShort: true }, false],
])('%s with status %i after %j is past the end: %s', (body, status, after, isPast) => {
  expect(isPastTheEnd(answer(body, status), after)).toBe(isPast);
});
