/** Whether a change of a field meets a rule of a sink's `when`. */
import { FIELD_TESTS, type Rule } from '../../job/alert-schema.ts';
import { regexMatcher } from '../../job/pattern.ts';
import { collapse } from '../../document/visible-text.ts';
import { parsePrice } from '../../products/price.ts';
import type { Alert, Baseline, Value } from '../records.ts';
import { fingerprint } from './identity.ts';

/** 150 less 10% is not quite 135 in binary fractions. */
const SLACK = 1e-9;
/** Scripts that put spaces between words. */
const WORD_CHARACTER = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]';

/** Sinks with the same rules for fields share an id, and so their baselines. */
export const rulesId = (rules: Rule[]): string =>
  fingerprint(JSON.stringify(rules.filter(({ field }) => field))).slice(0, 8);

/** Such as `price falls 10%`. */
export function ruleName(rule: Rule): string {
  const test = FIELD_TESTS.find((test) => rule[test] !== undefined);
  return rule.event ?? `${rule.field} ${test ? `${test} ${[rule[test]].flat().join(' or ')}` : 'changes'}`;
}

export const isNumeric = ({ falls, rises, below, above }: Rule): boolean =>
  (falls ?? rises ?? below ?? above) !== undefined;

export const amountOf = (value: Value): number | undefined =>
  typeof value === 'number' ? value : typeof value === 'string' ? parsePrice(value).amount : undefined;

function isStep(least: number | string, from: number, distance: number): boolean {
  const needed = typeof least === 'number' ? least : (Math.abs(from) * parseFloat(least)) / 100;
  return distance > SLACK && distance >= needed - SLACK;
}

/** Returns the value that a numeric rule measures from, if the rule is met. */
function startOf({ falls, rises, below, above }: Rule, { last, high, low }: Baseline, now: number): Value | undefined {
  const was = amountOf(last);
  if (was === undefined || was === now) return undefined;
  if (falls !== undefined) return isStep(falls, high ?? was, (high ?? was) - now) ? (high ?? was) : undefined;
  if (rises !== undefined) return isStep(rises, low ?? was, now - (low ?? was)) ? (low ?? was) : undefined;
  const limit = parseFloat(String(below ?? above));
  return (below === undefined ? was <= limit && now > limit : was >= limit && now < limit) ? was : undefined;
}

const spelling = (value: Value): string => String(value).toLowerCase().replace(/[\s_]/g, '');
const textOf = (value: Value): string => collapse([value ?? ''].flat().map(String).join(' ')).normalize('NFC');

/** Words match whole and in any letter case. */
function finderOf(words: string): (text: string) => boolean {
  if (words.startsWith('re:')) return regexMatcher(words.slice(3));
  const plain = textOf(words);
  const edge = (character: string, guard: string): string =>
    new RegExp(WORD_CHARACTER, 'u').test(character) ? `(?${guard}${WORD_CHARACTER})` : '';
  const escaped = plain.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const pattern = new RegExp(edge(plain.charAt(0), '<!') + escaped + edge(plain.slice(-1), '!'), 'iu');
  return (text) => pattern.test(text);
}

/** `before.last` is the field's previous value, and differs from `to`. */
export function alertOf(rule: Rule, before: Baseline, to: Value): Alert | undefined {
  const { field, becomes, gains, loses } = rule;
  const from = before.last;
  const alert = { rule: ruleName(rule), field };
  if (isNumeric(rule)) {
    const now = amountOf(to);
    const start = now === undefined ? undefined : startOf(rule, before, now);
    return start === undefined ? undefined : { ...alert, from: start, to: now };
  }
  if (becomes) {
    const holds = (value: Value): boolean =>
      [value].flat().some((entry) => becomes.some((wanted) => spelling(wanted) === spelling(entry as Value)));
    return holds(to) && !holds(from) ? { ...alert, from, to } : undefined;
  }
  const listed = gains ?? loses;
  if (!listed) return alert;
  const [having, lacking] = (gains ? [to, from] : [from, to]).map(textOf);
  const found = listed.filter((words) => finderOf(words)(having!) && !finderOf(words)(lacking!));
  return found.length > 0 ? { ...alert, rule: `${field} ${gains ? 'gains' : 'loses'} ${found.join(', ')}` } : undefined;
}
