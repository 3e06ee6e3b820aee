/** A style sheet may set elements apart that have no space between them, as with a card's name, date and place. */
import { type Box, isBox, isLink, textOf } from '../boxes.ts';
import { classOf, isHeading } from '../elements.ts';

const FIELD_TAGS = /^(?:span|a|time|data|small|strong|b|em|i|button|cite|\w+-[\w-]+)$/;

const isField = (child: Box | string | undefined): child is Box =>
  child !== undefined && isBox(child) && child.letters > 0 && !child.formula && FIELD_TAGS.test(child.tag);

function areApart(left: Box, right: Box, parent: Box): boolean {
  const [before, after] = [textOf(left), textOf(right)];
  // A sign leans on its neighbour, and an initial on the rest of its word.
  if (!/[\p{L}\p{N}%)]$/u.test(before) || !/^[\p{L}\p{N}\p{Sc}]/u.test(after) || /^\p{L}$/u.test(before.trim()))
    return false;
  if (/^[\u3040-\u9fff]/.test(after) && (parent.tag === 'p' || isHeading(parent.tag))) return false;
  if (isLink(left) && isLink(right)) return left.element.attribs.href !== right.element.attribs.href;
  // Word processors cut a sentence into spans at any letter, with a style or a numbered class on each.
  const isNamed = ({ tag, element }: Box): boolean => tag === 'time' || /[a-z]{3}/i.test(classOf(element));
  if (!isNamed(left) && !isNamed(right))
    return (
      left.tag === 'span' &&
      right.tag === 'span' &&
      /\p{Ll}$/u.test(before) &&
      /^[\p{Lu}\p{N}\p{Sc}]/u.test(after) &&
      !parent.ownProse
    );
  if (parent.tag === 'p' && parent.ownProse > 0) return false;
  return (
    !/^\p{Ll}/u.test(after) ||
    /\d$/.test(before) ||
    (before.trim().includes(' ') && !parent.ownProse && !isHeading(parent.tag))
  );
}

/** Returns a box's children, with a space between the fields that stand side by side. */
export function withFieldsApart(box: Box): (Box | string)[] {
  const { children } = box;
  if (children.length < 2 || children.some((child) => !isBox(child) && child.trim() !== '')) return children;
  let left: Box | string | undefined;
  return children.flatMap((child) => {
    const needsSpace = isField(left) && isField(child) && areApart(left, child, box);
    if (isBox(child) ? child.letters > 0 : child !== '') left = child;
    return needsSpace ? [' ', child] : [child];
  });
}
