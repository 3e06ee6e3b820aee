/**
 * What the words near the title, and the buy button, say of the product's stock. Most products are in stock, and pages
 * are full of notices about other things and of notices that a style sheet hides, so doubt gives no answer.
 */
import type { Cards } from './cards.ts';
import { buttonLabelOf, distance, type PageLayout } from './layout.ts';
import { AVAILABLE, NOTIFY, OTHER_NEWS, PROMISE, RESTOCK } from './notify-words.ts';
import { lineage, type OutlineNode, type Phrase } from './outline.ts';
import {
  BACK_ORDER,
  COMING_SOON,
  IN_STOCK,
  OTHER_SUBJECT,
  PRE_ORDER,
  SOLD_OUT,
  STOCK_LABEL,
  UNAVAILABLE,
} from './stock-words.ts';

export interface Stock {
  availability: 'InStock' | 'OutOfStock' | 'PreOrder' | 'BackOrder';
  /** The words and the buy button agree, which is enough to overrule markup. */
  isPlain: boolean;
}

/** In characters of text. */
const [NOTICE_REACH, BUTTON_REACH, BESIDE] = [1500, 3000, 200];
const SOLD_OUT_NAMES = /\b(?:out ?of ?stock|sold ?out|(?:stock|product) unavailable)\b/;
const NOTIFY_NAMES = /\b(?:back ?in ?stock|restock|wait ?list|stock (?:alert|notif\w+)|notify me)\b/;
/** Room for "Sorry, this item is". A longer sentence is about something more. */
const MOST_OTHER_CHARACTERS = 25;

const isLittleBut = (words: RegExp, text: string): boolean => {
  const found = words.exec(text)?.[0];
  return found !== undefined && text.length - found.length <= MOST_OTHER_CHARACTERS;
};

const saysSoldOut = (text: string): boolean => SOLD_OUT.test(text);
/** These are also said of deliveries, pictures and chats, so they never overrule markup by themselves. */
const hintsAtSoldOut = (text: string): boolean => isLittleBut(UNAVAILABLE, text) || isLittleBut(COMING_SOON, text);
const saysNo = (text: string): boolean => saysSoldOut(text) || hintsAtSoldOut(text);
const speaksOfStock = (text: string): boolean => IN_STOCK.test(text) || AVAILABLE.test(text);
const saysInStock = (text: string): boolean =>
  IN_STOCK.test(text) && !saysNo(text) && !PROMISE.test(text) && !NOTIFY.test(text);
const promisesStock = (text: string): boolean =>
  (RESTOCK.test(text) || (PROMISE.test(text) && speaksOfStock(text))) && !NOTIFY.test(text);
const offersNews = (label: string): boolean => NOTIFY.test(label) && (speaksOfStock(label) || !OTHER_NEWS.test(label));

/** "Availability: sold out" outweighs a buy button, which some shops show whatever the stock. */
function labelledStock(page: PageLayout, { text, start }: Phrase): Stock['availability'] | undefined {
  const colon = text.search(/[:：]/) + 1;
  const label = page.text.slice(Math.max(0, start - 30), start + colon);
  if (!/[:：]\s*$/.test(label) || !STOCK_LABEL.test(label)) return undefined;
  const value = text.slice(colon);
  return value.trim() === '0' || saysNo(value) ? 'OutOfStock' : PRE_ORDER.test(value) ? 'PreOrder' : undefined;
}

/** A theme names its notice in English, whatever language it is shown in. */
const isNamedSoldOut = ({ box }: Phrase): boolean =>
  lineage(box, 2).some(({ names, start, end }) => end - start < 80 && SOLD_OUT_NAMES.test(names));

const isOnDisabledButton = ({ box }: Phrase): boolean =>
  lineage(box, 3).some(({ tag, attributes }) => tag === 'button' && attributes.disabled !== undefined);

function isAboutProduct(page: PageLayout, cards: Cards, box: OutlineNode): boolean {
  const { aside, hidden, choice } = page.settingOf(box);
  return !aside && !hidden && !choice && !cards.contain(box);
}

function phrasesNear(page: PageLayout, cards: Cards): Phrase[] {
  const button = page.buttons.find(({ box }) => !cards.contain(box));
  return page.phrases.filter(({ text, box }) => {
    const isNear = distance(page.title, box) < NOTICE_REACH || (button && distance(box, button.box) < BESIDE);
    if (!isNear || text.length >= 80 || box === page.title) return false;
    return !page.settingOf(box).linked && isAboutProduct(page, cards, box);
  });
}

/** A button near the title that offers to tell of the product's return. A theme's name for it serves in any language. */
const findNotifyButton = (page: PageLayout, cards: Cards): OutlineNode | undefined =>
  page.boxes.find((box) => {
    if (distance(page.title, box) >= NOTICE_REACH) return false;
    const label = buttonLabelOf(page, box);
    if (!label || !isAboutProduct(page, cards, box)) return false;
    return offersNews(label) || lineage(box, 2).some(({ names }) => NOTIFY_NAMES.test(names));
  });

export function findStock(page: PageLayout, cards: Cards): Stock | undefined {
  const buttons = page.buttons.filter(({ box }) => !cards.contain(box));
  const nearest = buttons[0];
  const working = buttons.find(
    ({ box, enabled, label }) =>
      enabled && !saysNo(label) && !NOTIFY.test(label) && Math.abs(box.start - nearest!.box.start) < BESIDE,
  );
  const canBuy = working !== undefined && Math.abs(working.box.start - (page.title?.end ?? 0)) < BUTTON_REACH;
  if (canBuy && PRE_ORDER.test(working.label)) return { availability: 'PreOrder', isPlain: false };

  const near = phrasesNear(page, cards);
  const notices = near.filter(({ text }) => !OTHER_SUBJECT.test(text));
  const notify = working ? undefined : findNotifyButton(page, cards);
  // Beside that button, "in stock" with a date or with words that are not known is a promise as well.
  const yes = notices.find(
    ({ text }) => saysInStock(text) && !(notify && /\p{L}{3}|\d[./]\d/u.test(text.replace(IN_STOCK, ''))),
  );
  const isPromised = !working && !yes && near.some(({ text }) => promisesStock(text));
  if (notify && isPromised) return { availability: 'OutOfStock', isPlain: true };
  const no = notices.find(({ text }) => saysNo(text));
  const isBarred = nearest !== undefined && !working;
  if (no && !working && (!yes || isBarred)) {
    const isPlain = !yes && (saysSoldOut(no.text) || isBarred || cards.hasSubstitute || isOnDisabledButton(no));
    return { availability: 'OutOfStock', isPlain };
  }
  if (!yes) {
    const labelled = notices.map((phrase) => labelledStock(page, phrase)).find(Boolean);
    if (labelled) return { availability: labelled, isPlain: false };
    if (!working && notices.some(isNamedSoldOut)) return { availability: 'OutOfStock', isPlain: false };
    if (notices.some(({ text }) => BACK_ORDER.test(text))) return { availability: 'BackOrder', isPlain: false };
    if (notify || (isPromised && notices.some(({ text }) => IN_STOCK.test(text) && promisesStock(text))))
      return { availability: 'OutOfStock', isPlain: false };
  }
  return canBuy || yes ? { availability: 'InStock', isPlain: canBuy && yes !== undefined && !no } : undefined;
}
