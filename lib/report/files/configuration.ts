/** A job as its report shows it: without the credentials that were written into it, as opposed to named in it. */
import type { Job } from '../../job/schema.ts';

const HIDDEN = '(hidden)';
const SECRET_KEY = /password|secret|token|api.?key|credential/i;
/** Any text below these may be a credential. Whoever has a sink's URL can send to it, and a module takes what it likes. */
const SECRET_PATH =
  /^(?:sinks\.\d+\.(?:url|headers)|fetch\.(?:headers|sign\.key)|login\.fields|\w+\.\d+\.options)(?:\.|$)/;
const SERVER_PATH = /^(?:fetch\.proxy|sinks\.\d+\.smtp)$/;

/** `path` has its keys and list positions, joined by dots. */
export function shownText(text: string, path: string): string {
  if (/^(\w+ )?\$\{\w+\}$/.test(text)) return text;
  if (SECRET_PATH.test(path) || SECRET_KEY.test(path.split('.').at(-1)!)) return HIDDEN;
  // A password that was not escaped may hold a slash.
  return text.replace(SERVER_PATH.test(path) ? /^(.*?:\/\/).*@/ : /^(\w+:\/\/)[^/]*@/, `$1${HIDDEN}@`);
}

function shown(value: unknown, path: string[]): unknown {
  if (typeof value === 'string') return shownText(value, path.join('.'));
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((entry, at) => shown(entry, [...path, String(at)]));
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, shown(entry, [...path, key])]));
}

export const configurationOf = (job: Job): string => `${JSON.stringify(shown(job, []), null, 2)}\n`;
