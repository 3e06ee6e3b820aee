/** Sizes or colours that a list of choices prices one by one, as in `100 m - £7.00`. */
import { distance, type PageLayout } from './layout.ts';
import { holds, lineage, textOf, type OutlineNode } from './outline.ts';
import type { Cards } from './cards.ts';
import { QUANTITY } from './quantity-words.ts';
import type { ProductFields } from './record.ts';
import { IN_STOCK, SOLD_OUT, UNAVAILABLE } from './stock-words.ts';
import { MAX_VARIANTS } from './variants.ts';
import type { PriceTag } from './price-tag.ts';
import { TERMS_OF_SALE } from './vocabulary.ts';

interface Choice {
  control: OutlineNode;
  label: OutlineNode;
}

/** In characters of text from the title. */
const REACH = 3000;
const NO_VARIANT_NAMES =
  /qty|quantity|shipping|delivery|warranty|protection|gift ?wrap|add-?on|subscri|plan|sort|filter|currency/i;

function labelOfRadio(page: PageLayout, radio: OutlineNode): OutlineNode | undefined {
  const { id } = radio.attributes;
  const beside = page.boxes.slice(radio.index + 1, radio.index + 4);
  return (
    lineage(radio, 3).find(({ tag }) => tag === 'label') ??
    beside.find(({ tag, attributes }) => tag === 'label' && attributes.for === id)
  );
}

/** The options of each `<select>`, and each group of radio buttons. */
function findLists(page: PageLayout, cards: Cards): Choice[][] {
  const lists = new Map<unknown, Choice[]>();
  for (const control of page.boxes) {
    const isRadio = control.tag === 'input' && control.attributes.type === 'radio';
    if ((!isRadio && control.tag !== 'option') || page.settingOf(control).aside || cards.contain(control)) continue;
    const owner = isRadio ? control : lineage(control, 3).find(({ tag }) => tag === 'select');
    const label = isRadio ? labelOfRadio(page, control) : control;
    if (!owner || !label || distance(page.title, owner) > REACH) continue;
    const key = isRadio ? owner.attributes.name : owner;
    if (!lists.has(key) && NO_VARIANT_NAMES.test(`${owner.attributes.name} ${owner.names}`)) continue;
    const list = lists.get(key) ?? lists.set(key, []).get(key)!;
    if (list.length < MAX_VARIANTS) list.push({ control, label });
  }
  return [...lists.values()];
}

function readChoice(page: PageLayout, { control, label }: Choice, tags: PriceTag[]): ProductFields | undefined {
  const own = tags.filter(({ box }) => holds(label, box)).sort((a, b) => a.start - b.start);
  const price = own.find(({ role }) => role === 'current')?.amount;
  const text = textOf(page, label, 200);
  const isSoldOut = SOLD_OUT.test(text) || UNAVAILABLE.test(text.replace(/.*[-–(] ?/, ''));
  if (price === undefined && !isSoldOut) return undefined;
  const [before, after] = own[0]
    ? [page.text.slice(label.start, own[0].start), page.text.slice(own.at(-1)!.end, label.end)]
    : [text, ''];
  const variant = [before, after]
    .map((part) =>
      [SOLD_OUT, UNAVAILABLE, IN_STOCK].reduce((rest, words) => rest.split(words)[0]!, part.replaceAll('\n', ' ')),
    )
    .map((part) => part.replace(/^[\s:|/,)\]–—-]+/, '').replace(/(?:[\s:|/,([@=–—-]|\b(?:for|at|from)\b)+$/, ''))
    .find(Boolean);
  if (!variant || TERMS_OF_SALE.test(variant) || QUANTITY.test(variant)) return undefined;
  return {
    variant,
    sku: control.attributes['data-sku'] || undefined,
    price,
    listPrice: own.find(({ role }) => role === 'former')?.amount,
    availability:
      isSoldOut || control.attributes.disabled !== undefined
        ? 'OutOfStock'
        : IN_STOCK.test(text)
          ? 'InStock'
          : undefined,
  };
}

/** The one list that has the page's own price among its prices. Any other sells extras. */
export function readOptions(
  page: PageLayout,
  cards: Cards,
  tags: PriceTag[],
  price: number | undefined,
): ProductFields[] {
  const isInChoice = ({ box }: PriceTag) => lineage(box, 5).some(({ tag }) => tag === 'option' || tag === 'label');
  if (!page.title || !tags.some(isInChoice)) return [];
  const lists = findLists(page, cards)
    .map((choices) => choices.flatMap((choice) => readChoice(page, choice, tags) ?? []))
    .filter((list) => list.length > 1 && new Set(list.map(({ variant }) => variant)).size === list.length);
  return lists.find((list) => list.some((option) => option.price && option.price === (price ?? option.price))) ?? [];
}
