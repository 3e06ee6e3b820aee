/** What an icon says. In a table's cell it is often the whole value: a tick, a cross or a checkbox. */
import { collapse } from '../../document/visible-text.ts';
import { type Element, findElement, type PageIndex, rawText, withClass } from '../elements.ts';
import { isForScreenReaders, isUndisplayed } from './unseen.ts';

/** Icon fonts draw the characters of Unicode's private areas, which mean nothing without them. */
export const isBlank = (text: string): boolean => !/[^\s\p{Co}\u200b]/u.test(text);

const iconClass = (names: string): RegExp =>
  new RegExp(`(?:fa|bi|mdi|ti|lucide|\\w*icon)-(?:${names})(?:-(?:circle|square|fill|lg|o))*`);
const isTick = withClass(iconClass('check|checkmark|tick|ok|circle-check'));
const isCross = withClass(iconClass('x|xmark|times|close|cross|circle-xmark|circle-x'));

/** The words that a screen reader says for an element which shows none. */
export function iconName(element: Element, { byId }: PageIndex): string | undefined {
  const { name, attribs } = element;
  if (isUndisplayed(element)) return undefined;
  if (name === 'input' && /^(?:checkbox|radio)$/i.test(attribs.type ?? ''))
    return attribs.checked === undefined ? '☐' : '☑';
  if (/^(?:checkbox|switch)$/.test(attribs.role ?? '')) return attribs['aria-checked'] === 'true' ? '☑' : '☐';
  if (!/^(?:svg|i|em|span|div|td|th|\w+-[\w-]+)$/.test(name)) return undefined;
  if (isForScreenReaders(element)) return collapse(rawText(element)) || undefined;
  if (findElement(element, (inner) => /^(?:a|input|button)$/.test(inner.name) || isForScreenReaders(inner)))
    return undefined;
  const label = byId.get(attribs['aria-labelledby'] ?? '');
  const title = name === 'svg' ? findElement(element, (inner) => inner.name === 'title') : undefined;
  const names = [label && rawText(label), attribs['aria-label'], title && rawText(title), attribs.title];
  return names.map((text) => collapse(text ?? '')).find(Boolean);
}

/** The sign that an icon without a name shows. */
export function iconSign(element: Element): string | undefined {
  if (isUndisplayed(element)) return undefined;
  if (isTick(element)) return '✓';
  if (isCross(element)) return '✗';
  const text = element.attribs['aria-hidden'] === 'true' && element.name !== 'svg' ? collapse(rawText(element)) : '';
  return isBlank(text) ? undefined : text;
}
