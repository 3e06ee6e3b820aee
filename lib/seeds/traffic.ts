/** Finds host names in traffic records. It knows no log format: in all of them a name stands between punctuation. */
import { stripVTControlCharacters } from 'node:util';
import { domainToASCII } from 'node:url';
import { LONGEST_LINE, readText } from '../text-file.ts';
import { domainMatcher, HOST_NAME } from './domains.ts';
import { bodyRemover, isHar } from './har.ts';

export interface HostSighting {
  host: string;
  /** The origin and a slash. It is https unless the record shows otherwise. */
  url: string;
  line: number;
}

const NAME = /[\p{L}\p{N}\p{M}_*.-]+/gu;
const SCHEME_BEFORE = /([a-z]*):?\/\/(?:[^\s/@"]*@)?$/i;

/** Each host under the domains, once, where it is first seen. */
export async function* readTraffic(source: AsyncIterable<Buffer>, domains: string[]): AsyncGenerator<HostSighting> {
  const isWanted = domainMatcher(domains);
  const seen = new Set<string>();
  let line = 1;
  for await (const passage of passages(source)) {
    const lines = passage.split('\n');
    for (const [offset, written] of lines.entries()) {
      if (written.trimStart().startsWith('#')) continue;
      const text = stripVTControlCharacters(unescaped(written));
      for (const { 0: name, index } of text.matchAll(NAME)) {
        const host = asHost(name);
        if (host === undefined || seen.has(host) || !isWanted(host)) continue;
        const end = index + name.length;
        const url = urlOf(host, text.slice(Math.max(0, index - 200), index), text.slice(end, end + 8));
        if (url === undefined) continue;
        seen.add(host);
        yield { host, url, line: line + offset };
      }
    }
    line += lines.length - 1;
  }
}

/** The text in pieces that end at a line end or, within a very long line, between two words. */
async function* passages(source: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let filter: ((piece: string) => string) | undefined;
  let open = '';
  for await (const piece of readText(source)) {
    filter ??= isHar(piece) ? bodyRemover() : (text) => text;
    open += filter(piece);
    let end = open.lastIndexOf('\n') + 1;
    if (open.length - end > LONGEST_LINE) {
      end = Math.max(end, ...[...' ",'].map((mark) => open.lastIndexOf(mark) + 1)) || open.length;
    }
    yield open.slice(0, end);
    open = open.slice(end);
  }
  yield open;
}

/** Undoes what logs do to names: Windows' `(3)www(7)example(3)com(0)`, syslog's `#011`, backslashes and percents. */
function unescaped(line: string): string {
  return line
    .replace(
      /(?:\(\d\d?\)[\w*-]{1,63}){1,127}\(0\)/g,
      (name) =>
        ` ${name
          .split(/\(\d+\)/)
          .slice(1)
          .join('.')} `,
    )
    .replace(/#(0[0-3][0-7])/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gi, (_, unit?: string, byte?: string, other?: string) => {
      if (unit) return String.fromCharCode(parseInt(unit, 16));
      return byte ? `%${byte}` : other!.replace(/[nrt]/, ' ');
    })
    .replace(/(?:%(?:25){0,2}[\da-f]{2})+/gi, (run) =>
      Buffer.from(run.replace(/%(25){0,2}(?=\w\w)/g, ''), 'hex').toString(),
    );
}

/** Wildcards, cookie domains and `_service` names are not hosts. */
function asHost(name: string): string | undefined {
  if (name.length > 254 || !name.includes('.')) return undefined;
  const host = (/^[\w.*-]+$/.test(name) ? name.toLowerCase() : domainToASCII(name)).replace(/\.$/, '');
  return HOST_NAME.test(host) ? host : undefined;
}

/** The well-known ports are those of mail, SSH, DNS and the like, which a proxy's log names as well. */
const isOtherService = (port: number): boolean => port < 1024 && ![80, 81, 443].includes(port);

/** Nothing, where the text around the name makes it part of an email address or of a path. */
function urlOf(host: string, before: string, after: string): string | undefined {
  const written = SCHEME_BEFORE.exec(before)?.[1]?.toLowerCase();
  if (after.startsWith('@') || (written === undefined && /[@/]$/.test(before))) return undefined;
  if (written && !/(http|ws)s?$/.test(written)) return `https://${host}/`;

  const port = /^:(\d{1,5})(?![\d.])/.exec(after)?.[1];
  const scheme = written || /^\t(https?)\t/.exec(after)?.[1];
  if (!scheme && isOtherService(Number(port))) return `https://${host}/`;
  const isSecure = scheme
    ? scheme.endsWith('s')
    : !port || port.endsWith('443') || (port !== '80' && before.endsWith('CONNECT '));
  return URL.parse(`${isSecure ? 'https' : 'http'}://${host}:${port ?? ''}/`)?.href;
}
