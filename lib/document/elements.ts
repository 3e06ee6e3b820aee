/** The little of HTML's tree building that decides which tags are elements: raw text, templates, SVG and MathML. */
import { Tags } from './tags.ts';

export interface StartTag {
  readonly name: string;
  /** An attribute's bytes, one character each, with its entities as written. */
  attribute(name: string): string | undefined;
  dataNames(): string[];
}

/** `content` is the text of a raw-text element such as `style`, and else empty. Returning true ends the walk. */
export type Visitor = (element: StartTag, isForeign: boolean, content: string) => boolean;

const MAX_FOREIGN_DEPTH = 64;

const RAW_TEXT_ENDS = new Map(
  ['style', 'title', 'textarea', 'xmp', 'iframe', 'noembed', 'noframes'].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f\\r />]`, 'gi'),
  ]),
);
const SCRIPT_MARKS = /<!(?=--)|-->|<\/?script[\t\n\f\r />]/gi;
const HOLDS_HTML = new Set(['foreignobject', 'desc', 'title', 'mi', 'mo', 'mn', 'ms', 'mtext']);
const LEAVES_FOREIGN = new Set(
  `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta
   nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`.split(/\s+/),
);

/** Within `<!--`, a script may open and close another without ending, as old `document.write` calls do. */
function scriptEnd(text: string, from: number): number {
  let state: 'plain' | 'escaped' | 'nested' = 'plain';
  SCRIPT_MARKS.lastIndex = from;
  for (let mark; (mark = SCRIPT_MARKS.exec(text));) {
    if (mark[0] === '-->') state = 'plain';
    else if (mark[0] === '<!') state = state === 'plain' ? 'escaped' : state;
    else if (mark[0][1] !== '/') state = state === 'escaped' ? 'nested' : state;
    else if (state === 'nested') state = 'escaped';
    else return mark.index;
  }
  return text.length;
}

/** Where the markup resumes after a start tag: at once, unless the element holds raw text. */
function contentEnd({ name, text, at }: Tags): number {
  if (name === 'script') return scriptEnd(text, at);
  if (name === 'plaintext') return text.length;
  const end = name.length > 2 && RAW_TEXT_ENDS.get(name);
  if (!end) return at;
  end.lastIndex = at;
  return end.exec(text)?.index ?? text.length;
}

const isInForeign = (open: string[]): boolean => open.length > 0 && !HOLDS_HTML.has(open[open.length - 1]!);

function leaveForeign(open: string[]): void {
  while (isInForeign(open)) open.pop();
}

/**
 * Matches a run of text and plainly written tags that are neither wanted nor change how the rest is read. Most of a
 * page is such runs, and a regular expression crosses them several times faster than the tokenizer. A tag with one of the
 * `attributes` is wanted too.
 */
export function allBut(wanted: string[], attributes: string[] = []): RegExp {
  // A paragraph ends a run too, as `indexOf` is faster still over long text.
  const stops = [...wanted, ...RAW_TEXT_ENDS.keys(), 'p', 'script', 'plaintext', 'template', 'svg', 'math'].join('|');
  const start = `(?!(?:${stops})[^a-z\\d])[a-z][a-z\\d]*(?:[\\t\\n\\r ]+${attributes.map((name) => `(?!${name})`).join('')}[a-z\\d:_-]+(?:="[^"]*")?){0,32} ?/?`;
  return new RegExp(`(?:<(?:/(?!template)[a-z][a-z\\d]*|${start})>[^<]*){0,500}`, 'y');
}

/**
 * Visits elements in order, as a browser with scripting off has them, so those in `noscript` count. Those that
 * `unwanted` matches may be passed over.
 */
export function walkElements(page: { bytes: Buffer; isXml: boolean; unwanted?: RegExp }, visit: Visitor): void {
  const { bytes, isXml, unwanted } = page;
  const tags = new Tags(bytes);
  const openForeign: string[] = [];
  let openTemplates = 0;
  for (;;) {
    tags.allowsCdata = isXml || openForeign.length > 0;
    if (unwanted && openForeign.length === 0) tags.skip(unwanted);
    if (!tags.next()) return;
    const { name, at } = tags;
    if (tags.isEnd) {
      if (name === 'template' && openTemplates > 0) openTemplates--;
      if (openForeign.length === 0) continue;
      const opened = openForeign.lastIndexOf(name);
      if (opened >= 0) openForeign.length = opened;
      else if (name === 'a' || LEAVES_FOREIGN.has(name)) leaveForeign(openForeign);
      continue;
    }
    if (openForeign.length > 0 && LEAVES_FOREIGN.has(name)) leaveForeign(openForeign);
    const isForeign = name === 'svg' || name === 'math' || isInForeign(openForeign);
    let content = '';
    if (isForeign) {
      if (!tags.isSelfClosing && openForeign.length < MAX_FOREIGN_DEPTH) openForeign.push(name);
      if (name === 'style' && !tags.isSelfClosing) content = tags.text.slice(at, tags.text.indexOf('<', at));
    } else if (!(isXml && tags.isSelfClosing)) {
      tags.at = contentEnd(tags);
      if (tags.at > at) content = tags.text.slice(at, tags.at);
      // A template is inert unless it declares a shadow root.
      if (name === 'template' && (openTemplates > 0 || !tags.attribute('shadowrootmode'))) openTemplates++;
    }
    if (openTemplates === 0 && visit(tags, isForeign, content)) return;
  }
}
