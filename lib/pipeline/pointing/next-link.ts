/** The link to a list's next page. Its selector must also hold on pages where "previous" stands beside it. */
import type { CheerioAPI } from 'cheerio';
import { parseWebUrl } from '../../scope/url.ts';
import { baseOf } from '../extractors/selectors.ts';
import { allElements, classesOf, type Element, elementsIn, isLink, lineOf, textOf } from './elements.ts';
import { isStable, writtenStartOf } from './names.ts';
import type { Paging } from './picks.ts';
import { anchorsOf, pageSelector, select } from './selectors.ts';
import { elementBefore, namedSteps, pathFrom, quoted, tagOf } from './steps.ts';

const NEXT_NAME = /next(?!js)|older|forward/i;
const NEXT_WORDS =
  /^\W*(?:(?:go to )?(?:the )?next(?: page| \d+| results)?|older(?: posts| entries)?|weiter|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente|successiv[ao]|avanti|próxim[ao]|volgende|nästa|następna|далее|следующая|次へ|次のページ|下一页|다음)\W*$/iu;
const ARROW = /^[›>→❯]$/;
const PAGER = /pagina|pager|paging|page-?n(?:av|um)/i;

const labelsOf = ({ attribs }: Element): string[] => [attribs['aria-label'] ?? '', attribs.title ?? ''];

function nextSteps(element: Element): string[] {
  const classes = classesOf(element).filter((name) => NEXT_NAME.test(name));
  const values = Object.entries(element.attribs).filter(([name]) => /^(?:id|aria-label|title|alt|data-.*)$/.test(name));
  return [
    ...classes.filter(isStable).map((name) => `.${name}`),
    ...classes.flatMap((name) => writtenStartOf(name) ?? []).map((start) => `[class*=${quoted(start)}]`),
    ...values.flatMap(([name, value]) => {
      const isNext =
        /^[\w-]+$/.test(name) &&
        (NEXT_WORDS.test(value) ||
          (NEXT_NAME.test(value) && value.split(' ').every((word) => /^\d+$/.test(word) || isStable(word))));
      const [words] = value.split(/\s*\d/) as [string];
      return isNext && words ? `[${name}${words === value ? '=' : '^='}${quoted(words)}]` : [];
    }),
  ];
}

/** A page's number leads on only from the page before it, so it is found as what follows the current page's mark. */
function afterCurrent(link: Element): string[] {
  return lineOf(link)
    .slice(0, 3)
    .flatMap((holder) => {
      const before = elementBefore(holder);
      if (!before || Number(textOf(before).replace(/\D/g, '')) !== Number(textOf(link)) - 1) return [];
      const marksOf = (element: Element): string[] => [
        ...('aria-current' in element.attribs ? [`[aria-current=${quoted(element.attribs['aria-current']!)}]`] : []),
        ...classesOf(element).flatMap((name) =>
          isStable(name) && /current|active|selected/i.test(name) ? `.${name}` : [],
        ),
      ];
      const marks = [
        ...marksOf(before),
        ...elementsIn(before)
          .flatMap(marksOf)
          .map((mark) => `${tagOf(before)}:has(${mark})`),
        ...(before.name === holder.name ? [] : [tagOf(before)]),
        ...(holder === link || elementsIn(before).some(isLink) ? [] : [`${tagOf(before)}:not(:has(a[href]))`]),
      ];
      return marks.map((mark) => `${mark} + ${tagOf(holder)}${holder === link ? '' : ' a'}`);
    });
}

function* candidates(link: Element, each: string | undefined): Generator<string> {
  yield* ['a[rel~=next]', 'link[rel~=next]'];
  const text = textOf(link);
  const isNumber = /^\d+$/.test(text);
  const own = [
    ...nextSteps(link).map((step) => `a${step}`),
    ...lineOf(link)
      .slice(1, 3)
      .flatMap(nextSteps)
      .map((step) => `${step} a`),
    ...elementsIn(link)
      .flatMap(nextSteps)
      .map((step) => `a:has(${step})`),
  ];
  const words = /[^\d"'\\()]+/.exec(text)?.[0].trim();
  const loose = isNumber ? afterCurrent(link) : words ? [`a:contains(${quoted(words)})`] : [];
  const anchors = anchorsOf(link)
    .filter(([, step]) => step !== 'li')
    .slice(0, 6);
  yield* own;
  for (const step of [...own, ...loose])
    for (const [, anchor] of anchors)
      yield `${anchor} ${step}${each && loose.includes(step) && !isNumber ? `:not(${each}, ${each} *)` : ''}`;
  for (const step of loose) yield each ? `${step}:not(${each}, ${each} *)` : step;
  if (isNumber) return;
  // An arrow that is only a picture.
  for (const step of elementsIn(link).flatMap(namedSteps))
    if (/right/i.test(step)) for (const [, anchor] of anchors) yield `${anchor} a:has(${step})`;
  for (const [ancestor, anchor] of anchors)
    yield `${anchor} > ${pathFrom(ancestor, link, (step) => `${tagOf(step)}:last-of-type`)}`;
}

/** Returns nothing for a page's number that no rule leads on from. */
export function pagingBy($: CheerioAPI, url: string, link: Element, each: string | undefined): Paging | undefined {
  const base = baseOf($, url);
  const addressOf = (element: Element | undefined): URL | undefined =>
    element?.attribs.href ? parseWebUrl(element.attribs.href, base) : undefined;
  const target = addressOf(link);
  if (!target) return undefined;
  for (const next of candidates(link, each)) if (addressOf(select($, next)[0])?.href === target.href) return { next };
  const text = textOf(link);
  if (!/^\d+$/.test(text)) return { next: pageSelector($, link) };
  const own = new URL(url);
  const counted = [...target.searchParams].find(
    ([name, value]) => value === text && Number(own.searchParams.get(name) ?? 1) + 1 === Number(text),
  );
  return counted && target.pathname === own.pathname ? { count: counted[0] } : undefined;
}

/** The link that says it leads to the next page, if one outside the items does. */
export function nextLinkIn($: CheerioAPI, url: string, items: Element[]): Element | undefined {
  const inItems = new Set(items);
  const base = baseOf($, url);
  const declared = parseWebUrl($('link[rel~=next]').attr('href') ?? url, base)?.href;
  const links = allElements($).filter((element) => {
    const target = isLink(element) ? parseWebUrl(element.attribs.href!, base) : undefined;
    return (
      target?.host === new URL(url).host && target.href !== url && !lineOf(element).some((own) => inItems.has(own))
    );
  });
  const isInPager = (link: Element): boolean =>
    lineOf(link)
      .slice(0, 5)
      .some(({ attribs }) => PAGER.test(`${attribs.class} ${attribs.id} ${attribs['aria-label']}`));
  return (
    links.find((link) => /\bnext\b/.test(link.attribs.rel ?? '')) ??
    links.find((link) => [textOf(link), ...labelsOf(link)].some((text) => NEXT_WORDS.test(text))) ??
    links.find((link) => parseWebUrl(link.attribs.href!, base)!.href === declared) ??
    links.find(
      (link) =>
        isInPager(link) &&
        (ARROW.test(textOf(link)) ||
          lineOf(link)
            .slice(0, 2)
            .some((own) => nextSteps(own).length > 0)),
    ) ??
    links.find((link) => isInPager(link) && /^\d+$/.test(textOf(link)) && afterCurrent(link).length > 0)
  );
}
