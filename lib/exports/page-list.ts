/** The pages that a replay tool lists and searches: what a visitor would call a page, and no part of one. */
import { type Answer, isEmbed, isSeed, type Outcome } from '../archive/outcome.ts';
import { verdictOf } from '../archive/verdict.ts';
import type { EntryPoint } from '../archive/wacz.ts';
import { MAX_READ_BYTES } from '../fetch/body/body.ts';
import { visibleText } from '../document/visible-text.ts';
import { actionOf, needsAccount } from '../scope/actions.ts';
import { type RunReader, currentPages } from '../reader/run-reader.ts';
import { readPages } from '../reader/stored.ts';

type Answered = Outcome & { answer: Answer };

const isShown = (outcome: Outcome): boolean =>
  outcome.answer?.status === 200 &&
  verdictOf(outcome).result === 'stored' &&
  !outcome.kind &&
  !isEmbed(outcome) &&
  (isSeed(outcome) || !actionOf(outcome.url) || needsAccount(outcome.url));

/** A body without a type is judged by its first bytes. */
const mayBeHtml = ({ answer: { type, bytes } }: Answered): boolean =>
  /html/.test(type) || (!type && bytes <= MAX_READ_BYTES);

/** Dated by the record with the body, since a 304 is not in the index. */
const entryPoint = ({ answer: { body, title } }: Answered): EntryPoint => ({ url: body.url, ts: body.at, title });

/** Every HTML page with its text, and any other file that was a seed, unless it is a sitemap or a feed. */
export async function* listedPages(reader: RunReader): AsyncGenerator<EntryPoint> {
  for await (const outcomes of currentPages(reader)) {
    const shown = outcomes.filter(isShown).map((outcome) => ({ ...outcome, answer: outcome.answer! }));
    const otherSeeds = new Set(shown.filter((outcome) => isSeed(outcome) && !/[/+]xml$/.test(outcome.answer.type)));
    for await (const [outcome, page] of readPages(reader, shown.filter(mayBeHtml))) {
      if (!page.isHtml) continue;
      otherSeeds.delete(outcome);
      yield { ...entryPoint(outcome), text: visibleText(page).text };
    }
    for (const outcome of otherSeeds) yield entryPoint(outcome);
  }
}
