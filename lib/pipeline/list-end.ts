/** A later page of a list has given no rows. Either the list has ended, or it has broken off and its rows must stand. */
import type { Document } from '../document/document.ts';
import { isJson, type Json, jsonTextOf, parseJson } from '../document/json.ts';
import { visibleText } from '../document/visible-text.ts';
import { isMapping } from '../job/problem.ts';
import type { Novelty } from '../scope/depth.ts';
import { excerpt } from '../text-file.ts';

const SAYS_END =
  /\b(?:no|0|keine|aucune?|sin|nessun|geen) (?:\p{L}+ ){0,2}(?:more|results?|items?|records?|rows?|data|entries|match(?:es)?|products?|jobs?|posts?|ergebnisse|treffer|résultats?|resultados?|risultato|resultaten)\b|nothing (?:here|more|found|to show)|end of (?:the )?(?:list|results)|out of (?:range|bounds)|invalid.page(?!.?token)/iu;
const MOST_BYTES = 1_000_000;
/** Besides 404, what servers answer to a page number that is too high. */
const PAST_THE_END = [200, 400, 416, 422];

const textOf = (page: Document): string =>
  page.isHtml && !isJson(page) ? visibleText(page).text : page.textUpTo(MOST_BYTES);

function tellsOfFault([name, value]: [string, Json]): boolean {
  if (/^(?:success|ok)$/i.test(name)) return value === false;
  if (/^(?:status|status_?code|code)$/i.test(name))
    return /^(?:[45]\d\d|err(?:or)?|fail(?:ed|ure)?)$/i.test(JSON.stringify(value).replaceAll('"', ''));
  const isStated = isMapping(value) || Array.isArray(value) ? Object.keys(value).length > 0 : Boolean(value);
  return isStated && /^(?:err(?:ors?)?(?:_?(?:code|message|msg))?|exception|fault)$/i.test(name);
}

/** Whether it is an API's error, sent with status 200. */
function isErrorAnswer(page: Document): boolean {
  if (page.size > MOST_BYTES) return false;
  let root: Json;
  try {
    root = parseJson(jsonTextOf(page));
  } catch {
    return false;
  }
  const entries = isMapping(root) ? Object.entries<Json>(root) : [];
  const isBareMessage = entries.length === 1 && /^(?:message|msg|detail|note|information)$/i.test(entries[0]![0]);
  return isBareMessage || entries.some(tellsOfFault);
}

/** Whether an error page only says that a counted list has no page of this number. */
export function isPastTheEnd(page: Document, after: Novelty | undefined): boolean {
  if (!after?.pages || after.isPromised) return false;
  const { status } = page.head;
  return status === 204 || (PAST_THE_END.includes(status) && (after.isShort ?? SAYS_END.test(textOf(page))));
}

/**
 * For a page with neither rows, nor an empty list, nor a next page. Returns why it is not the list's end, if it is not.
 * `expectsJson` says that its rows would have come from JSON, in which a list that has ended is still there.
 */
export function whyBrokenOff(page: Document, after: Novelty | undefined, expectsJson: boolean): string | undefined {
  const isData = isJson(page);
  const isRefusal = isData && isErrorAnswer(page);
  const wasDue = !after?.isShort && (after?.isPromised ?? (expectsJson && !isData && page.size > 0));
  if (!isRefusal && !wasDue) return undefined;
  const text = textOf(page);
  if (!(isRefusal && after?.isPromised) && SAYS_END.test(text)) return undefined;
  return `the list breaks off here, as the answer has no rows${text ? `: ${excerpt(text)}` : ''}`;
}
