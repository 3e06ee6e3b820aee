/** The one tree that all extractors share, and the limits that keep a hostile page from costing more than itself. */
import { type CheerioAPI, load } from 'cheerio/slim';
// cheerio's release. That of htmlparser2 declares class fields, which make each node several times slower to build on Node 20.
import { DomHandler } from 'domhandler';
import { DomUtils, Parser } from 'htmlparser2';
import { formatSize } from '../job/units.ts';
import type { Document } from './document.ts';
import { depthAtStart } from './end-tags.ts';

const MAX_BYTES = 10_000_000;
const MAX_DEPTH = 1000;
const MAX_UNCLOSED = 20_000;
const MAX_NODES = 300_000;
const HEAD_TAGS = new Set(['head', 'title', 'meta', 'link', 'base', 'style', 'script']);

/** Also supplies the `body`, the `tbody` and the end tags that browsers imply, since selectors are copied from browsers. */
class BoundedHandler extends DomHandler {
  private nodes = 0;
  private hasBody = false;
  /** The elements that the parser takes to be open. Some are closed already. */
  private readonly unclosed: DomHandler['tagStack'] = [];

  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_DEPTH) throw new Error(`the page nests tags more than ${MAX_DEPTH} deep`);
    if (this.unclosed.length > MAX_UNCLOSED) throw new Error(`the page leaves more than ${MAX_UNCLOSED} tags open`);
    this.hasBody ||= name === 'body';
    this.closeTo(depthAtStart(name, this.tagStack));
    const parent = this.tagStack.at(-1)!;
    if (name === 'tr' && 'name' in parent && parent.name === 'table') super.onopentag('tbody', {});
    super.onopentag(name, attributes);
    this.unclosed.push(this.tagStack.at(-1)!);
  }

  override onclosetag(): void {
    const at = this.tagStack.lastIndexOf(this.unclosed.pop()!);
    if (at > 0) this.closeTo(at);
  }

  override onend(): void {
    if (this.hasBody) return;
    const parent = DomUtils.getElementsByTagName('html', this.root.children, false, 1)[0] ?? this.root;
    const start = parent.children.findIndex((node) =>
      'attribs' in node ? !HEAD_TAGS.has(node.name) : node.nodeType === 3 && node.data.trim() !== '',
    );
    const content = start < 0 ? [] : parent.children.splice(start);
    this.tagStack = [parent];
    this.lastNode = null;
    super.onopentag('body', {});
    for (const node of content) super.addNode(Object.assign(node, { prev: null, next: null }));
  }

  protected override addNode(node: Parameters<DomHandler['addNode']>[0]): void {
    if (++this.nodes > MAX_NODES) throw new Error(`the page has more than ${MAX_NODES} nodes`);
    super.addNode(node);
  }

  private closeTo(depth: number): void {
    while (this.tagStack.length > depth) super.onclosetag();
  }
}

/**
 * htmlparser2 would lose the rest of a page in two places where a browser does not: after `<![CDATA[`, which in HTML
 * ends at the next `>`, and in a frame that `noscript` leaves open. Scripts and drawings are matched to pass over them.
 */
const MISREAD = /<(script|style|svg)\b[^]*?(?:<\/\1|$)|(<!\[CDATA\[)|(<iframe\b[^<>]*>)(?=\s*<\/noscript)/gi;
const mended = (html: string): string =>
  html.includes('<![CDATA[') || /<iframe\b[^<>]*>\s*<\/noscript/.test(html)
    ? html.replace(MISREAD, (all, _, cdata, frame) => (cdata ? '<!CDATA' : frame ? '' : all))
    : html;

export function parseHtml(html: string): CheerioAPI {
  const handler = new BoundedHandler();
  new Parser(handler).end(mended(html));
  return load(handler.root, { xml: { xmlMode: false, encodeEntities: 'utf8' } });
}

export function parseTree(page: Document): CheerioAPI {
  if (page.size > MAX_BYTES) throw new Error(`the page is larger than ${formatSize(MAX_BYTES)}`);
  return parseHtml(page.text);
}

let latest = new WeakMap<Document, CheerioAPI>();

/** A document's tree, which its readers share and must not change. Only the latest is kept, since trees are large. */
export function treeOf(page: Document): CheerioAPI {
  if (!latest.has(page)) latest = new WeakMap([[page, parseTree(page)]]);
  return latest.get(page)!;
}

/**
 * For a tree's last reader, which must not keep it. cheerio makes a class for each tree, and V8 keeps all that a class
 * refers to until a full collection. Copying dead trees until then would cost a third as much as reading them.
 */
export function withTree<T>(page: Document, read: ($: CheerioAPI) => T): T {
  const $ = treeOf(page);
  try {
    return read($);
  } finally {
    latest.delete(page);
    $.root()[0]!.children = [];
  }
}
