/** The text by which a row is found. */
import { unescape } from 'node:querystring';
import type { Fields, Value } from '../../pipeline/records.ts';
import { gtinOf } from '../../report/products/identifiers.ts';

const LONGEST_VALUE = 2000;
const LONGEST_GTIN = 14;
const UNSEARCHED = new Set(['key', 'type', 'image', 'sources', 'canonicalUrl', 'firstSeen', 'lastSeen']);

export const PRICE = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 4 });

/** Both as it is sent and as an address bar shows it. */
export const urlText = (url: string): string => (url.includes('%') ? `${url} ${unescape(url)}` : url);

/** A number is found as it is stored and as it is shown: 1150, 1150.00 and 1,150.00. */
export function valueText(value: Value | undefined): string {
  if (typeof value === 'number') return `${value} ${value.toFixed(2)} ${PRICE.format(value)}`;
  return (typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '')).slice(0, LONGEST_VALUE);
}

/** A GTIN is found with any number of zeros before it, up to its longest form. */
function gtinText(value: Value | undefined): string {
  const digits = gtinOf(value)?.replace(/^0+/, '') ?? '';
  const lengths = digits ? LONGEST_GTIN - digits.length + 1 : 0;
  return [valueText(value), ...Array.from({ length: lengths }, (_, zeros) => '0'.repeat(zeros) + digits)].join(' ');
}

function fieldText(name: string, value: Value): string {
  if (UNSEARCHED.has(name)) return '';
  return name === 'url' ? urlText(String(value)) : name === 'gtin' ? gtinText(value) : valueText(value);
}

export const fieldsText = (record: Fields = {}): string =>
  Object.entries(record)
    .map(([name, value]) => fieldText(name, value))
    .join(' ');
