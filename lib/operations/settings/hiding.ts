/** A job's text with a numbered mark in place of each secret, and the way back from a text that has been edited. */
import { isAlias, isMap, isScalar, isSeq, parseDocument, type Scalar } from 'yaml';
import { badJob, type Path, type Problem, valueAt } from '../../job/problem.ts';
import { asYaml, readYaml } from '../../job/yaml.ts';
import { shownText } from '../../report/files/configuration.ts';

export interface Secret {
  value: string;
  /** As the text has it. */
  source: string;
  /** Absent for one in a comment. */
  path?: Path;
}

export interface Hidden {
  text: string;
  secrets: Secret[];
}

const MARK = /(["']?)\(hidden (\d+)\)\1/g;
const LISTS = /^(sinks|extract|valves|seeds)(?=\.\D)/;
/** A setting that has been commented out. */
const IN_COMMENT =
  /((?:password|passwd|secret|token|key|credential|authorization|cookie|url|smtp|proxy)[\w-]*["']?\s*[:=]\s*)([^\s$].*)|()(\w+:\/\/[^\s/]*@\S+|https?:\/\/\S*(?:hook|ntfy|token|key=)\S*)/gi;
const SHORTEST_TRACED = 4;

export const isMark = (text: string): boolean => /^\(hidden \d+\)$/.test(text);

const isSecret = (value: string, path: Path): boolean =>
  value !== '' && shownText(value, path.join('.').replace(LISTS, '$1.0')) !== value;

export function hideSecrets(text: string): Hidden {
  // This keeps every offset but those after a JSON file's comment, so such a comment is filled out to its length.
  const lines = text.split('\n');
  const plain = asYaml(text)
    .split('\n')
    .map((line, at) => line.padEnd(lines[at]!.length))
    .join('\n');
  const document = parseDocument(plain);
  const found = new Map<number, Secret & { end: number }>();
  const scalars: Scalar[] = [];
  function walk(node: unknown, path: Path): void {
    if (isAlias(node)) walk(node.resolve(document), path);
    else if (isSeq(node)) node.items.forEach((item, at) => walk(item, path.at(-1) === '<<' ? path : [...path, at]));
    else if (isMap(node)) {
      const own = path.at(-1) === '<<' ? path.slice(0, -1) : path;
      for (const { key, value } of node.items) walk(value, [...own, String(key)]);
    } else if (isScalar(node) && node.range && node.value !== null && typeof node.value !== 'boolean') {
      scalars.push(node);
      const [start, value] = [node.range[0], node.source ?? String(node.value)];
      const source = text.slice(start, node.range[1]).trimEnd();
      if (isSecret(value, path)) found.set(start, { value, source, path, end: start + source.length });
    }
  }
  walk(document.contents, []);
  for (const { 0: comment, index } of text.matchAll(/(?<=^|\s)(?:#|\/\/).*/gm)) {
    const within = scalars.find(({ range }) => range![0] < index && index < range![1]);
    const skipped = within ? within.range![1] - index : 0;
    for (const { 0: all, 2: value, 4: url, index: offset } of comment.slice(skipped).matchAll(IN_COMMENT)) {
      const [source, end] = [(value ?? url)!, index + skipped + offset + all.length];
      if (!within || /(?:^|\s)#/.test(comment.slice(skipped, skipped + offset)))
        found.set(end - source.length, { value: source, source, end });
    }
  }

  const secrets = [...found].sort(([a], [b]) => a - b);
  let [shown, copied] = ['', 0];
  for (const [at, [start, { source, end, path }]] of secrets.entries()) {
    const quote = path && (source[0] === '"' || /^\s*\{/.test(plain)) ? '"' : '';
    shown += `${text.slice(copied, start)}${quote}(hidden ${at + 1})${quote}`;
    copied = end;
  }
  return { text: shown + text.slice(copied), secrets: secrets.map(([, secret]) => secret) };
}

/** A message may quote a value, or a part of it such as a URL's path or a header's last word. */
export const withoutSecrets = (message: string, secrets: string[]): string =>
  secrets
    .flatMap((secret) => [secret, URL.parse(secret)?.pathname ?? '', secret.split(' ').at(-1)!])
    .reduce((rest, part) => (part.length >= SHORTEST_TRACED ? rest.replaceAll(part, '(hidden)') : rest), message);

/** Where a secret is sent. It is not handed to another address, which might be anybody's. */
function destinationOf(written: unknown, path: Path): string {
  const owner = path.slice(0, path[0] === 'fetch' && path[1] === 'auth' ? -1 : typeof path[1] === 'number' ? 2 : 1);
  const isAddress = ['url', 'smtp'].includes(String(path.at(-1))) && path.length === owner.length + 1;
  if (isAddress) return '';
  const address = String(['url', 'smtp', 'origin'].map((key) => valueAt(written, [...owner, key])).find(Boolean));
  return URL.parse(address)?.host ?? address;
}

const AGAIN = 'Enter it again, since a hidden value stays with the setting and the address that it was saved for.';

/** Puts the secrets back. It refuses a mark that has moved to where its secret would show, or go to another address. */
export function withSecrets(edited: string, original: string): string {
  const before = hideSecrets(original);
  const { value, lineOf } = readYaml(edited, 'The job');
  const restored = edited.replace(MARK, (mark, _quote, number: string) => {
    const secret = before.secrets[Number(number) - 1];
    if (!secret) return mark;
    const isPlain = /^["']|^[^|>[\]{},\n]*$/.test(secret.source);
    return secret.path && !isPlain ? JSON.stringify(secret.value) : secret.source;
  });
  const [was, now, shown] = [
    readYaml(original, 'The job').value,
    readYaml(restored, 'The job').value,
    hideSecrets(restored),
  ];
  const keysOf = (path: Path = []): string =>
    path
      .filter((step) => typeof step === 'string')
      .slice(0, 2)
      .join('.');
  const problems: Problem[] = [];
  (function check(entry: unknown, path: Path): void {
    if (typeof entry === 'object' && entry !== null) {
      for (const [key, inner] of Object.entries(entry)) {
        check(key, [...path, key]);
        check(inner, [...path, Array.isArray(entry) ? Number(key) : key]);
      }
    } else if (typeof entry === 'string' && /\(hidden \d+\)/.test(entry)) {
      const from = isMark(entry) ? before.secrets[parseInt(entry.slice(8)) - 1]?.path : undefined;
      const isKept = from && keysOf(from) === keysOf(path) && destinationOf(was, from) === destinationOf(now, path);
      // An alias has the mark of its anchor, which stands under other keys.
      const isUnmoved =
        valueAt(readYaml(before.text, 'The job').value, path) === entry &&
        destinationOf(was, path) === destinationOf(now, path);
      if (!isKept && !isUnmoved) problems.push({ path, message: AGAIN, line: lineOf(path) });
    }
  })(value, []);
  const isShown = ({ value }: Secret): boolean =>
    value.length >= SHORTEST_TRACED && shown.text.includes(value) && !edited.includes(value);
  if (problems.length === 0 && before.secrets.some(isShown))
    problems.push({ path: [], message: 'A hidden value would show where its mark now stands. Take the mark out.' });
  if (problems.length > 0) throw badJob('The job', problems);
  return restored;
}
