/** Content that a page hides until a script shows it. */
import { type Box, buildBoxes, findBoxes, holds, isBox } from '../boxes.ts';
import { type Element, isElement, type PageIndex, rawText } from '../elements.ts';
import { clutterIn, hasMainHeading, isArticle, isMain } from './clutter.ts';
import { isHidden } from './unseen.ts';

/** A page that shows more running text than this is not waiting for its content. */
const MOST_SHOWN = 1000;
/** Room for "Loading" and a site's name. */
const PLACEHOLDER = 60;

const sum = (figures: number[]): number => figures.reduce((all, figure) => all + figure, 0);

/** Returns the hidden elements, if they say far more than the rest of the page does, or have its only title. */
export function findAwaited(page: Box, index: PageIndex, excluded: ReadonlySet<unknown>): Element[] {
  const hasText = (box: Box): boolean => (isMain(box) || isArticle(box)) && box.prose > 2 * MOST_SHOWN;
  if (page.prose > 6 * MOST_SHOWN || holds(page, hasText)) return [];
  const isClutter = clutterIn({ ...page, prose: Infinity });
  const isContent = (box: Box): boolean => !isClutter(box);
  const shown = [page, ...findBoxes(page, isContent, isContent)];
  const prose = sum(shown.map(({ ownProse }) => ownProse));
  if (prose > MOST_SHOWN) return [];
  const letters = sum(
    shown.flatMap(({ children }) => children.map((child) => (isBox(child) ? 0 : child.trim().length))),
  );
  const hasTitle = shown.some(({ tag, letters }) => tag === 'h1' && letters > 0);
  const hidden = shown
    .flatMap((parent) =>
      (parent.code === undefined ? parent.element.children : [])
        .filter(isElement)
        .filter((element) => /^(?:div|section|article|p|table|[uod]l|form|h[1-6]|\w+-.*)$/.test(element.name))
        .filter((element) => !excluded.has(element) && isHidden(element, index))
        .map((element) => Object.assign(buildBoxes(element, index, excluded), { parent })),
    )
    .filter(isContent);
  const unlinked = ({ letters, linked }: Box): number => letters - linked;
  const isAll =
    prose === 0 &&
    letters < PLACEHOLDER &&
    sum(hidden.map(({ element }) => rawText(element).trim().length)) > 2 * letters;
  const isMost = sum(hidden.map((box) => box.prose)) > 3 * Math.max(prose, letters / 4);
  return hidden
    .filter(
      (box) =>
        isAll ||
        (isMost && (box.prose > 0 || box.tag === 'h1')) ||
        (!hasTitle && hasMainHeading(box) && unlinked(box) > prose),
    )
    .map(({ element }) => element);
}
