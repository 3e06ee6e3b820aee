/** Gives a job file's text other values. Its comments, and the form of all that has not changed, stay. */
import { isDeepStrictEqual } from 'node:util';
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { GossamerError } from '../errors.ts';
import { isMapping } from './problem.ts';
import { asYaml, readYaml } from './yaml.ts';

type Mapping = Record<string, unknown>;

function commentsIn(...nodes: unknown[]): string[] {
  const found: string[] = [];
  const note = (_: unknown, node: Node): void =>
    void found.push(...[node.commentBefore, node.comment].flatMap((text) => text || []));
  for (const node of nodes) if (isNode(node)) visit(node, { Node: note });
  return found;
}

const joined = (...comments: (string | null | undefined)[]): string | undefined =>
  comments.filter(Boolean).join('\n') || undefined;

function assignMap(document: Document, map: YAMLMap, before: Mapping, after: Mapping): void {
  for (const [key, value] of Object.entries(after)) {
    const pair = map.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key);
    if (pair) pair.value = assigned(document, pair.value, before[key], value);
    else if (!isDeepStrictEqual(before[key], value)) map.items.push(document.createPair(key, value));
  }
  // The comments of a key that goes move on to the next, or to the end.
  let loose: string[] = [];
  map.items = map.items.filter(({ key, value }) => {
    if (!isScalar(key)) return true;
    const isGone = String(key.value) in before && !(String(key.value) in after);
    if (isGone) loose.push(...commentsIn(key, value));
    else [key.commentBefore, loose] = [joined(...loose, key.commentBefore), []];
    return !isGone;
  });
  document.comment = joined(document.comment, ...loose) ?? null;
}

/** An entry that has not changed keeps its node wherever it now stands. One that is new takes a node that is left over. */
function assignList(document: Document, list: YAMLSeq, before: unknown[], after: unknown[]): void {
  const free = new Set(before.keys());
  const take = (test: (at: number) => boolean): number | undefined =>
    [...free].find((at) => test(at) && free.delete(at));
  const kindOf = (entry: unknown): unknown => (isMapping(entry) ? entry.type : typeof entry);
  const same = after.map((value) => take((at) => isDeepStrictEqual(before[at], value)));
  const items = after.map((value, index) => {
    const at = same[index] ?? take((at) => kindOf(before[at]) === kindOf(value));
    return at === undefined ? document.createNode(value) : assigned(document, list.items[at], before[at], value);
  });
  document.comment = joined(document.comment, ...commentsIn(...[...free].map((at) => list.items[at]))) ?? null;
  list.items = items;
}

function assigned(document: Document, node: unknown, before: unknown, after: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return node;
  if (isMap(node) && isMapping(before) && isMapping(after)) assignMap(document, node, before, after);
  else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) assignList(document, node, before, after);
  else if (isMap(node) && Array.isArray(after)) {
    // One entry stood for its list.
    const list = Object.assign(document.createNode([]), { items: [node] }) as YAMLSeq;
    assignList(document, list, [before], after);
    return list;
  } else {
    const fresh = document.createNode(after) as Node;
    if (isScalar(node) && isScalar(fresh))
      return Object.assign(fresh, {
        comment: node.comment,
        commentBefore: node.commentBefore,
        spaceBefore: node.spaceBefore,
      });
    return Object.assign(fresh, { commentBefore: joined(...commentsIn(node)) });
  }
  return node;
}

function cannotKeep(what: string): never {
  throw new GossamerError('BAD_FILE', `The file has ${what} that this change would lose. Make it under “As YAML”.`);
}

export function withValues(text: string, after: Mapping): string {
  const before = readYaml(text, 'The job').value ?? {};
  if (isDeepStrictEqual(before, after)) return text;
  const plain = asYaml(text);
  if (/^\s*\{\s*"/.test(plain)) {
    if (plain !== text) cannotKeep('comments');
    return `${JSON.stringify(after, null, /\n([ \t]+)"/.exec(text)?.[1] ?? 2)}\n`;
  }
  const document: Document = parseDocument(plain, { merge: true });
  document.contents = assigned(document, document.contents, before, after) as Node;
  const options = { lineWidth: 0, singleQuote: plain.includes('"') ? null : true, indentSeq: !/^- /m.test(plain) };
  try {
    // Brackets are not padded, as braces are, by those who write such files.
    const written = document.toString(options);
    const tight = /\[ \S/.test(plain) ? written : written.replace(/(?<=[:-] )\[ (.*) \](?=$| #| \}|,)/gm, '[$1]');
    const faithful = [tight, written].find((result) => isDeepStrictEqual(readYaml(result, 'The job').value, after));
    return faithful ?? cannotKeep('anchors');
  } catch {
    return cannotKeep('anchors');
  }
}
