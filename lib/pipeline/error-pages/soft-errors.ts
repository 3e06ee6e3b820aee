/** Whether a page that answered 200 is a challenge, an error or a soft 404, by what it gave. */
import type { Document } from '../../document/document.ts';
import { visibleText } from '../../document/visible-text.ts';
import type { Extracted, StoredRecord } from '../records.ts';
import { mayBeDenial } from './every-page.ts';
import {
  byAnnouncement,
  byErrorNumber,
  byHeading,
  byHints,
  isDenial,
  looksLikeChallenge,
  SMALL_BODY,
} from './index.ts';
import type { ErrorPage } from './wording.ts';

const LONG_ARTICLE = 2000;

const namesOf = (records: Extracted[]): string[] =>
  records.map(({ fields }) => fields.name ?? fields.title).filter((name) => typeof name === 'string');
const pathOf = (url: string): string => new URL(url).pathname.replace(/\/$/, '');

/** No error page gives these, whatever they are called. */
const isProof = ({ type, fields }: Extracted): boolean =>
  type === 'product' ? 'price' in fields : type === 'article' && String(fields.markdown).length > LONG_ARTICLE;

/** Any page has a heading, and a main text; few that stand in for another fill more fields. */
const isFull = ({ type, fields }: Extracted): boolean =>
  type !== 'article' && Object.values(fields).filter((value) => value !== false).length > 1;

export function detectSoftError(
  page: Document,
  records: Extracted[],
  had: StoredRecord[],
  canonical?: string,
): ErrorPage | undefined {
  if (records.some(isProof)) return undefined;
  if (looksLikeChallenge(page.body) || (mayBeDenial(page) && isDenial(page, visibleText(page)))) return 'blocked';
  // A large page is not read a second time, unless it had records or its new ones are suspect.
  if (had.length === 0 && page.size > SMALL_BODY && !namesOf(records).some(byHeading)) return undefined;

  const seen = visibleText(page);
  const announced = byAnnouncement(page, seen);
  if (announced) return announced;
  const names = namesOf(had);
  const isStillNamed = names.some((name) => seen.title.includes(name) || seen.text.includes(name));
  if (records.length > 0 && (isStillNamed || seen.text === '' || records.some(isFull))) return undefined;
  const hinted = byHints(page, seen);
  if (hinted || isStillNamed || names.length === 0) return hinted;
  // A shop that gives all its pages one canonical URL says nothing by it.
  const isAnotherPage = canonical && canonical !== had[0]?.canonicalUrl && pathOf(canonical) !== pathOf(page.url);
  return byErrorNumber(page, seen) ?? (isAnotherPage && records.length === 0 ? 'gone' : undefined);
}
