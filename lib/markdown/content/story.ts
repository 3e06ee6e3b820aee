/** News stories and blog posts, whose pages mix one run of paragraphs with teasers, bylines and pleas to subscribe. */
import { type Box, closest, findBoxes, holds, isBox } from '../boxes.ts';
import { classOf } from '../elements.ts';
import { isArticle, isCode } from './clutter.ts';

export const isDeclaredBody = ({ element }: Box): boolean => /\barticleBody\b/i.test(element.attribs.itemprop ?? '');
const kindOf = ({ tag, element }: Box): string =>
  `${tag} ${classOf(element).replace(/\d+/g, '').trim().split(/\s+/)[0]}`;
const isStructured = (box: Box): boolean =>
  isCode(box) || (box.tag === 'table' && holds(box, ({ tag }) => tag === 'th'));

/** The element that holds a paragraph together with its neighbours. */
function containerOf(paragraph: Box, scope: Box): Box {
  if (paragraph === scope) return scope;
  const hasManyLines =
    paragraph.tag !== 'p' && paragraph.children.filter((child) => isBox(child) && child.tag === 'br').length > 2;
  let box = hasManyLines ? paragraph : paragraph.parent!;
  while (
    box !== scope &&
    (/^(?:ul|ol|li|dl|dd|blockquote|p|tr|tbody|table)$/.test(box.tag) ||
      (!hasManyLines && box.letters === paragraph.letters))
  )
    box = box.parent!;
  return box;
}

/** Returns the smallest box that holds the longest run of paragraphs and all its continuations. */
export function findStory(scope: Box, clutter: ReadonlySet<Box>): Box {
  const [declared, other] = findBoxes(scope, isDeclaredBody, (box) => !isDeclaredBody(box));
  if (declared && !other && declared.prose > scope.prose / 4) return declared;
  const weights = new Map<Box, number>();
  for (const paragraph of [
    scope,
    ...findBoxes(
      scope,
      () => true,
      (box) => box.prose > 0 && !clutter.has(box),
    ),
  ]) {
    if (paragraph.ownProse === 0 || clutter.has(paragraph)) continue;
    const container = containerOf(paragraph, scope);
    weights.set(container, (weights.get(container) ?? 0) + paragraph.ownProse);
  }
  const [longest] = [...weights].sort((a, b) => b[1] - a[1])[0] ?? [scope];
  let body = longest;
  const limit = closest(longest, (box) => box === scope || isArticle(box))!;
  for (let outer = longest, steps = 0; outer !== limit && steps < 5; steps++) {
    outer = outer.parent!;
    const others = [
      outer,
      ...findBoxes(
        outer,
        (box) => box !== body,
        (box) => box !== body && !clutter.has(box),
      ),
    ];
    const continues = (box: Box): boolean => {
      const weight = weights.get(box) ?? 0;
      const isKin = kindOf(box) === kindOf(longest) && (classOf(box.element) !== '' || box.parent === longest.parent);
      return (
        isStructured(box) || (weight > 0 && isKin) || weight > weights.get(longest)! * (box === outer ? 0.15 : 0.5)
      );
    };
    if (others.some(continues)) body = outer;
  }
  return body;
}
