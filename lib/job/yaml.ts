/** Reads YAML, and so JSON, and remembers the line of everything in it. */
import {
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type YAMLError,
} from 'yaml';
import { messageOf } from '../errors.ts';
import { badJob, type Path, type Problem } from './problem.ts';

export interface Yaml {
  value: unknown;
  lineOf(path: Path): number | undefined;
}

const UNQUOTED_STAR = "A value that begins with * needs quotes, as in '*/cart*'.";
/** Keys whose values are text, though they may look like numbers: a password of 007 is not 7. */
const TEXT_KEYS = new Set<unknown>(['name', 'headers', 'username', 'password', 'secret']);

/**
 * Text copied from a web page may bring non-breaking spaces and a Markdown fence, and editors allow JSON `//` comments.
 * Every line keeps its number.
 */
export function asYaml(written: string): string {
  const text = written
    .replace(/^[ \u00a0-]*(\w+:\u00a0+)?/gm, (lead) => lead.replaceAll('\u00a0', ' '))
    .replace(/^```\w* *$/gm, '');
  const uncommented = text.replace(/"(?:[^"\\\n]|\\.)*"?|(?<=^|\s)\/\/.*/gm, (found) =>
    found[0] === '"' ? found : '',
  );
  return uncommented.trimStart().startsWith('{') ? uncommented : text;
}

export function readYaml(written: string, source: string): Yaml {
  const text = asYaml(written);
  const lines = text.split('\n');
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const problems = new Map<number, Problem>();
  const note = (line: number, message: string): void => {
    if (!problems.has(line)) problems.set(line, { path: [], line, message });
  };

  try {
    const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
    for (const error of [...document.errors, ...document.warnings]) {
      const line = lineAt(error.pos[0]);
      note(line, adviceOn(error, lines[line - 1] ?? ''));
    }
    const anchors = new Set<string>();
    visit(document, {
      Alias: (_, alias) => void (anchors.has(alias.source) || note(lineAt(alias.range?.[0]), UNQUOTED_STAR)),
      Value(role, node, ancestors) {
        if (node.anchor) anchors.add(node.anchor);
        if (!isScalar(node) || node.type !== 'PLAIN') return;
        if (/^[“‘„]/.test(node.source ?? ''))
          note(lineAt(node.range?.[0]), 'These quotes are curly. Type straight ones.');
        if (role === 'key' || typeof node.value !== 'number') return;
        if (ancestors.some(isTextPair)) node.value = node.source;
        else if (/^[1-9]\d{0,2}\.000$/.test(node.source ?? ''))
          note(lineAt(node.range?.[0]), `${node.source} may be ${node.value} or ${node.value}000. Write one of those.`);
      },
    });
    if (problems.size === 0) {
      const lineOf = (path: Path) => (path.length > 0 ? lineAt(offsetOf(document, path)) : undefined);
      return { value: document.toJS({ maxAliasCount: 100 }), lineOf };
    }
  } catch (error) {
    note(1, `It is nested too deeply or repeats too much (${messageOf(error)}). Write it out more simply.`);
  }
  throw badJob(source, [...problems.values()]);
}

const isTextPair = (node: unknown): boolean => isPair(node) && isScalar(node.key) && TEXT_KEYS.has(node.key.value);

function adviceOn(error: YAMLError, line: string): string {
  if (/^ *\t/.test(line) || error.code === 'TAB_AS_INDENT') return 'It is indented with a tab. Use spaces.';
  if (/^[^'"]*(: |- |[[,]) *\*/.test(line)) return UNQUOTED_STAR;
  switch (error.code) {
    case 'DUPLICATE_KEY':
      return 'This key is given twice. Keep one.';
    case 'MULTIPLE_DOCS':
      return 'A second document begins here. Give each job a file of its own.';
    case 'BAD_DQ_ESCAPE':
      return 'A backslash is special within double quotes. Use single quotes.';
    case 'BLOCK_AS_IMPLICIT_KEY':
    case 'MULTILINE_IMPLICIT_KEY':
      return 'Check that a space follows each colon, that the next line is indented rightly, and that text with ": " is in quotes.';
    case 'TAG_RESOLVE_FAILED':
      return 'A value that begins with ! needs quotes.';
    default:
      return `This is not valid YAML: ${error.message}. Check the indentation, quotes and brackets.`;
  }
}

/** Where the deepest part of the path that was written begins. */
function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const step of path) {
    if (typeof step === 'number') {
      if (isSeq(node)) node = node.items[step];
      if (isNode(node)) offset = node.range?.[0];
      continue;
    }
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    if (!pair || !isNode(pair.key)) break;
    offset = pair.key.range?.[0];
    node = pair.value;
  }
  return offset;
}
