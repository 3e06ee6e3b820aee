/** Every panel of a set of tabs is written, below the name of its tab. */
import { collapse } from '../../document/visible-text.ts';
import { type Box, findBoxes } from '../boxes.ts';
import { isTabPanel } from '../content/unseen.ts';
import { type Element, isElement, parentOf, rawText, withClass } from '../elements.ts';

export interface TabGroup {
  names: Map<Box, string>;
  /** The tabs whose names have moved to their panels. */
  moved: Set<Element>;
}

const isTabRow = withClass(/tabbed-labels|nav-tabs/);

function tabsIn(element: Element): Element[] {
  return element.children.filter(isElement).flatMap((child) => {
    if (child.attribs.role === 'tab' || isTabRow(element)) return child;
    return isTabPanel(child) ? [] : tabsIn(child);
  });
}

export function findTabs(content: Box): TabGroup {
  const sets = new Map<Element | undefined, Box[]>();
  for (const panel of findBoxes(content, ({ element }) => isTabPanel(element))) {
    const parent = parentOf(panel.element);
    if (!sets.get(parent)?.push(panel)) sets.set(parent, [panel]);
  }
  const found: TabGroup = { names: new Map(), moved: new Set() };
  for (const [parent, panels] of sets) {
    let tabs: Element[] = [];
    for (let up = 0, around = parent; around && up < 3 && tabs.length === 0; up++, around = parentOf(around))
      tabs = tabsIn(around);
    for (const [index, panel] of panels.entries()) {
      const { id, 'aria-labelledby': labelledBy } = panel.element.attribs;
      const named = tabs.find(
        ({ attribs }) => (labelledBy && attribs.id === labelledBy) || (id && attribs['aria-controls'] === id),
      );
      const tab = named ?? (tabs.length === panels.length ? tabs[index] : undefined);
      if (!tab) continue;
      found.names.set(panel, collapse(rawText(tab)));
      found.moved.add(tab);
    }
  }
  return found;
}
