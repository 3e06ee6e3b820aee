import { openRun } from '../../controller/jobs/jobs.ts';
import { type ComparedProduct, compareJobs } from '../../report/products/compare.ts';
import { minuteOf } from '../../wording.ts';
import { type Flags, withBackend } from '../command.ts';
import { counted, print, say, table } from '../output.ts';

function textOf({ gtin, name, brand, mpn, offers }: ComparedProduct): string {
  const lines = offers.map(({ rank, price, currency, availability, shop, variant, sku, url, lastSeen, stale }) => [
    `  ${rank ?? '-'}`,
    `${price?.toFixed(Number(price.toFixed(2)) === price ? 2 : 3) ?? 'no price'} ${currency ?? ''}`,
    availability ?? '',
    shop,
    variant ?? sku ?? '',
    url,
    stale ? `not seen since ${minuteOf(lastSeen)}` : '',
  ]);
  return `${(name ?? 'No name').replace(/\s+/g, ' ')} (${gtin ? `GTIN ${gtin}` : `${brand} ${mpn}`})\n${table(lines)}\n`;
}

export const run = (flags: Flags, names: string[]): Promise<void> =>
  withBackend(flags, async (backend) => {
    const runs = await Promise.all(names.map(async (name) => openRun(backend, name)));
    for (const { name, run } of runs.filter(({ state }) => state !== 'FINISHED'))
      say(`Run ${run} of ${name} has not finished. This is ${run > 1 ? 'the run before' : 'what it has so far'}.`);
    const { products, unidentified } = await compareJobs(backend, runs);
    for (const product of products) await print(flags, product, textOf(product));
    if (unidentified > 0)
      say(`Left out: ${counted(unidentified, 'record')} with neither a GTIN nor a brand and an MPN.`);
    else if (products.length === 0) say('There are no products to compare. Add "extract: product" to the job file.');
  });
