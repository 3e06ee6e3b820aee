/** What no reader takes for the page's text: hidden elements, controls, and the widgets of headings and code. */
import {
  type Element,
  findElement,
  isHeading,
  neighbourOf,
  type PageIndex,
  parentOf,
  rawText,
  setOf,
  withClass,
} from '../elements.ts';

const NEVER_TEXT = setOf(`head title meta link base script style template svg canvas iframe object embed audio video map
  select textarea datalist dialog noframes noembed rp`);
const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const PERMALINK_TEXT = /^[\s\u200b¶§#🔗⚓∞◆]*$/u;

const hasHidingClass = withClass(/hidden|hide|d-none|is-hidden|invisible/);
/** Utility classes hide an element on small screens, and show it again on large ones. */
const isShownWhenWide = withClass(
  /(?:sm|md|lg|xl|2xl):(?:block|flex|grid|table|inline\S*)|d-(?:sm|md|lg|xl)-(?!none)\S+/,
);
export const isForScreenReaders = withClass(/\S*(?:sr-only|visually-?hidden|screen-?reader\S*)/);
const isWidget = withClass(
  /\S*skip-?(?:link|to)\S*|mw-(?:editsection|jump\S*)|printfooter|srclink|viewcode-(?:link|back)|copy-?(?:button|btn|code)\S*|clipboard-?(?:button|btn)\S*|MathJax(?:_Preview|_Display|_SVG\S*|_CHTML)?|katex-html|hideme/,
);
const isPermalinkClass = withClass(
  /headerlink|header-?anchor|hash-link|anchor-?link|anchorjs-link|copiable-\w+|permalink/,
);
const hasPanelClass = withClass(/tab-?(?:pane|panel|item)\S*|tabs?_+(?:panel|item)\S*|tabbed-block|sphinx-tabs-panel/);

export const isTabPanel = (element: Element): boolean => element.attribs.role === 'tabpanel' || hasPanelClass(element);

/** React sends late content in a hidden element `S:n`, which a script moves to the template `B:n` or `P:n`. */
export function streamedInto({ name, attribs }: Element, { byId }: PageIndex): Element | undefined {
  if (name !== 'template' || !/[BP]:\w+$/.test(attribs.id ?? '')) return undefined;
  return byId.get(attribs.id!.replace(/[BP](?=:\w+$)/, 'S'));
}

export function isUndisplayed(element: Element): boolean {
  const { hidden, style } = element.attribs;
  return (
    (hidden !== undefined && hidden !== 'until-found') ||
    (style !== undefined && HIDING_STYLE.test(style)) ||
    (hasHidingClass(element) && !isShownWhenWide(element))
  );
}

const hasFoldClass = withClass(/\S*(?:accordion|faq|collapsible|spoiler|answer|read-?more)\S*|collapse/);
const isButton = ({ name, attribs }: Element): boolean =>
  name === 'button' ? attribs.type !== 'submit' && !attribs['aria-haspopup'] : attribs.role === 'button';

/** Text that the question or button before it folds open. A menu that opens so has more links than text. */
function isFold(panel: Element | undefined): boolean {
  const opener = panel && neighbourOf(panel, 'prev');
  if (!opener || !/^(?:div|dd|p|section|span)$/.test(panel.name) || isUndisplayed(opener)) return false;
  if (!hasFoldClass(panel) && !isUndisplayed(panel)) return false;
  const isNamed = hasFoldClass(panel) || hasFoldClass(opener);
  if (!isNamed && !isButton(opener) && !/^(?:h[2-6]|dt)$/.test(opener.name)) return false;
  const label = rawText(opener).trim();
  if (isNamed) return label !== '';
  const isQuestion = /[?？؟]$/.test(label);
  const opens = isButton(opener) || findElement(opener, isButton) !== undefined;
  return (
    (isQuestion || (opens && /\p{L}/u.test(label))) &&
    /[.!。]\s*$/.test(rawText(panel)) &&
    (isQuestion || rawText(panel).trim().length > 40)
  );
}

export function isHidden(element: Element, { controlled, awaited }: PageIndex): boolean {
  const { name, attribs } = element;
  const hides =
    isUndisplayed(element) || (attribs['aria-hidden'] === 'true' && name !== 'img' && rawText(element).length < 200);
  // A tab or a folded section is one click away. A page that hides all of itself is waiting for a script.
  if (!hides || isTabPanel(element) || controlled.has(attribs.id ?? '') || /^(?:html|body|main)$/.test(name))
    return false;
  if (awaited.has(element) || isFold(element)) return false;
  return !findElement(element, (inner) => inner.name === 'main') || /S:\w+$/.test(attribs.id ?? '');
}

function isPermalink(element: Element): boolean {
  const { name, attribs } = element;
  if (name !== 'a' || !attribs.href?.includes('#')) return false;
  const text = rawText(element);
  if (isPermalinkClass(element) && /^\W*(?:perma)?link\b/i.test(text)) return true;
  if (!PERMALINK_TEXT.test(text)) return false;
  const image = findElement(element, (inner) => inner.name === 'img');
  if (image) return /^(?:(?:back |go )?to )?top$|^(?:perma)?link$/i.test(image.attribs.alt ?? '');
  // In running text, a link whose text is "#" may well be about that sign.
  const isInProse = /^(?:p|li|td|code)$/.test(parentOf(element)?.name ?? '');
  return !isInProse || !text.includes('#') || isPermalinkClass(element);
}

/** "Skip to content" and "Jump to navigation" are for those who move by keyboard. */
const isSkipLink = (element: Element): boolean =>
  element.name === 'a' &&
  /^#./.test(element.attribs.href ?? '') &&
  /^\s*(?:skip|jump) to (?:the )?(?:main|content|navigation|search|footer)/i.test(rawText(element));

/** The button of a folded section holds its heading. */
function isControl(element: Element): boolean {
  const { name, attribs } = element;
  if (name === 'input') return attribs.type !== 'checkbox' || attribs.disabled === undefined;
  if (name !== 'button') return false;
  const parent = parentOf(element);
  const text = rawText(element).trim();
  if (parent && (isHeading(parent.name) || parent.name === 'dt')) return text !== rawText(parent).trim();
  if (parent?.name === 'p' && !/^copy\b/i.test(text)) return false;
  const isSentence = text.includes(' ') && !/^(?:read|show|see|view|load|copy)\b/i.test(text);
  if (isSentence && (isFold(neighbourOf(element, 'next')) || /[?？]$/.test(text))) return false;
  return attribs['aria-expanded'] === undefined || text.length < 20;
}

export function isUnseen(element: Element, index: PageIndex): boolean {
  if (NEVER_TEXT.has(element.name)) return true;
  // Some sites give their whole text to readers without scripts. Most only ask them to turn scripts on.
  if (element.name === 'noscript')
    return !findElement(element, ({ name }) => name === 'p') || rawText(element).trim().length < 500;
  return (
    isForScreenReaders(element) ||
    isWidget(element) ||
    // MediaWiki's "From Wikipedia", which its style sheet hides.
    element.attribs.id === 'siteSub' ||
    isControl(element) ||
    isPermalink(element) ||
    isSkipLink(element) ||
    isHidden(element, index)
  );
}
