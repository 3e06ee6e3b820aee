import { GossamerError } from '../errors.ts';

export const FORMATS = [
  'pages',
  'records',
  'changes',
  'history',
  'links',
  'csv',
  'parquet',
  'markdown',
  'chunks',
  'warc',
  'cdxj',
  'wacz',
] as const;

export type Format = (typeof FORMATS)[number];

const ENDINGS: [RegExp, Format][] = [
  [/^$|\.(jsonl?|ndjson)$/i, 'pages'],
  [/\.csv$/i, 'csv'],
  [/\.parquet$/i, 'parquet'],
  [/\.(md|markdown)$/i, 'markdown'],
  [/\.warc(\.gz)?$/i, 'warc'],
  [/\.cdxj$/i, 'cdxj'],
  [/\.wacz$/i, 'wacz'],
];

/** The format that a file's name implies. */
export const formatOf = (path = ''): Format | undefined => ENDINGS.find(([ending]) => ending.test(path))?.[1];

export function formatNamed(name: unknown): Format {
  const format = FORMATS.find((format) => format === name);
  if (format) return format;
  throw new GossamerError('USAGE', `The format must be one of: ${FORMATS.join(', ')}.`);
}
