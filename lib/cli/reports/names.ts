import { GossamerError } from '../../errors.ts';
import { closest } from '../../job/closest.ts';

const SYNONYMS = new Map([
  ['summary', 'crawl'],
  ['crawlsummary', 'crawl'],
  ['crawlmanifest', 'manifest'],
  ['mime', 'mimetype'],
  ['type', 'mimetype'],
  ['code', 'responsecode'],
  ['statuscode', 'responsecode'],
  ['progress', 'progress-statistics'],
  ['nonfatalerror', 'local-errors'],
]);

const stem = (name: string): string =>
  name
    .toLowerCase()
    .replace(/(-?report)?(\.(log|txt))?$/, '')
    .replace(/[\s_-]/g, '')
    .replace(/(?<!s)s$/, '');

/** The log or report that is meant, also by its file's name, in the plural or with other hyphens. */
export function nameAmong<T extends string>(kind: string, names: readonly T[], written: string): T {
  const meant = names.find((name) => stem(name) === stem(written) || name === SYNONYMS.get(stem(written)));
  if (meant) return meant;
  const near = closest(written, [...names]);
  const advice = `${near ? `Did you mean ${near}? ` : ''}The ${kind}s are ${names.join(', ')}.`;
  throw new GossamerError('USAGE', `There is no ${kind} named ${written}. ${advice}`);
}
