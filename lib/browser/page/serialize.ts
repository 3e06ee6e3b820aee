/** Runs in the page: writes it out as HTML that any reader understands without a browser. */
import type { Dom } from './dom.ts';

/** A copy without consent banners, in which shadow roots are flattened into their hosts. */
export function copyOf(dom: Dom): Document {
  // In a document without a window, copies load nothing and run no constructor.
  const inert = document.implementation.createHTMLDocument('');

  function copyInto(parent: Node, node: Node): void {
    if (node instanceof HTMLSlotElement && node.getRootNode() !== document) {
      const assigned = node.assignedNodes();
      for (const child of assigned.length > 0 ? assigned : node.childNodes) copyInto(parent, child);
    } else if (!dom.banners.has(node as Element)) {
      const copy = parent.appendChild(inert.importNode(node, node instanceof HTMLTemplateElement));
      for (const child of (dom.shadowOf(node as Element) ?? node).childNodes) copyInto(copy, child);
    }
  }

  inert.documentElement.remove();
  if (!document.documentElement) return inert;
  if (dom.roots().length === 1 && dom.banners.size === 0)
    inert.append(inert.importNode(document.documentElement, true));
  else copyInto(inert, document.documentElement);
  return inert;
}

const rulesOf = (sheet: CSSStyleSheet): string =>
  [...sheet.cssRules].map(({ cssText }) => cssText.replace(/<\/(?=style)/gi, '<\\/')).join('\n');

/** Rules that a script has inserted or adopted are in no element's text, so a copy would lack them. */
function writeScriptRules(inert: Document): void {
  const [styles, copies] = [document.querySelectorAll('style'), inert.querySelectorAll('style')];
  const added = (): Element => (inert.head ?? inert.documentElement).appendChild(inert.createElement('style'));
  for (const [at, { sheet, textContent }] of [...styles].entries()) {
    if (!sheet) continue;
    const written = new CSSStyleSheet();
    written.replaceSync(textContent.replace(/@import[^;]*;/g, 'a{}'));
    if (sheet.cssRules.length <= written.cssRules.length) continue;
    (styles.length === copies.length ? copies[at]! : added()).textContent = rulesOf(sheet);
  }
  for (const sheet of document.adoptedStyleSheets) added().textContent = rulesOf(sheet);
}

/**
 * `inert` is a copy of the page. Links that the page no longer shows, and `frameLinks`, go into a hidden list at the end.
 * `url` is what the page is stored as, which its scripts may have changed since.
 */
export function serialize(dom: Dom, inert: Document, url: string, frameLinks: string[]): string {
  const LONGEST_PAGE = 20_000_000;

  /** docsify, and routers like it, write a place within a route as `#/route?id=heading`. */
  function withPlainAnchor(href: string): string {
    const [, route, id] = /^([^#]*#!?\/[^?#]*)\?id=([^&#]+)$/.exec(href) ?? [];
    const isHeading = id && ('$docsify' in window || /^H\d$/.test(document.getElementById(id)?.tagName ?? ''));
    return isHeading ? `${route}#${id}` : href;
  }

  if (!inert.documentElement) return '';
  writeScriptRules(inert);
  for (const element of inert.querySelectorAll('noscript,meta[charset],meta[http-equiv=content-type i]'))
    element.remove();
  for (const link of inert.querySelectorAll('a[href*="?id="]'))
    link.setAttribute('href', withPlainAnchor(link.getAttribute('href')!));

  const add = (parent: Element | null, tag: string, attributes: Record<string, string>): Element => {
    const element = inert.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return (parent ?? inert.documentElement).appendChild(element);
  };
  const [base] = document.baseURI.split('#');
  if (base !== url.split('#')[0]) {
    for (const written of inert.querySelectorAll('base')) written.remove();
    inert.head?.prepend(add(inert.head, 'base', { href: base! }));
  }
  inert.head?.prepend(add(inert.head, 'meta', { charset: 'utf-8' }));

  const shown = new Set((dom.all('a[href],area[href]') as HTMLAnchorElement[]).map(({ href }) => href));
  for (const link of frameLinks) if (!dom.links.has(link)) dom.addLink(link);
  const others = [...dom.links].filter(([href]) => !shown.has(href));
  const list = others.length > 0 ? add(inert.body, 'nav', { hidden: '', 'data-gossamer': 'other-links' }) : null;
  for (const [href, rel] of others) add(list, 'a', { href: withPlainAnchor(href), ...(rel && { rel }) });

  const html = `<!doctype html>${inert.documentElement.outerHTML}`;
  if (html.length > LONGEST_PAGE) throw new Error('the rendered page is larger than 20 MB');
  return html;
}
