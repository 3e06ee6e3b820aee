/** `follow`: a row is a card of a list, joined with the page that the card links to. It is a record of that page. */
import type { Document } from '../document/document.ts';
import type { ConfigOf, ExtractorConfig } from '../job/record-schema.ts';
import { parseWebUrl, withoutFragment } from '../scope/url.ts';
import { shortHash, signOf } from './changes/identity.ts';
import type { Extraction } from './extractors/extraction.ts';
import { type Extractors, openExtractors } from './extractors/index.ts';
import type { ModuleLoader } from './plugins/modules.ts';
import type { Extracted } from './records.ts';
import type { Card, NextRequest } from './valve-types.ts';

type Following = ConfigOf<'selectors' | 'json'> & { follow: { link: string; fields: Record<string, object> } };

/** The field in which an extractor hands over a card's link. No job can name it. */
const LINK = '\0link';
/** A URL's item holds its card. */
const LARGEST_CARD = 100_000;

const follows = (config: ExtractorConfig): config is Following => 'follow' in config && config.follow !== undefined;
const typeOf = (config: Following): string => config.name ?? config.type;

const linkRule = ({ type, follow }: Following): object =>
  type === 'json' ? { path: follow.link } : { selector: follow.link, as: 'url' };

/** The extractors, with each that follows giving its cards' links too. One without `fields` has them among its own. */
export const withLinkFields = (configs: ExtractorConfig[]): ExtractorConfig[] =>
  configs.map((config) =>
    follows(config) && config.fields
      ? ({ ...config, fields: { ...config.fields, [LINK]: linkRule(config) } } as Following)
      : config,
  );

export interface Cards {
  /** Takes the cards out of a list's records. One that links nowhere stays a record of the list's page. */
  split(page: Document, records: Extracted[]): Promise<{ records: Extracted[]; next: NextRequest[] }>;
  /** Adds the row of a card's page to what was found on it. That page's own cards, such as similar offers, are no rows. */
  join(page: Document, card: Card, found: Extraction): Promise<Extraction>;
  close(): Promise<void>;
}

export async function openCards(configs: ExtractorConfig[], modules: ModuleLoader): Promise<Cards> {
  const following = new Map(configs.filter(follows).map((config) => [typeOf(config), config]));
  const details = new Map<string, Extractors>();
  for (const [name, { follow }] of following) {
    const isJson = Object.values<object>(follow.fields).some((rule) =>
      /"(?:path|each)":"\$/.test(JSON.stringify(rule)),
    );
    const config = {
      type: isJson ? 'json' : 'selectors',
      name,
      match: ['*'],
      fields: follow.fields,
    } as ExtractorConfig;
    details.set(name, await openExtractors([config], modules));
  }

  async function linkOf({ fields }: Extracted, config: Following): Promise<unknown> {
    if (config.fields) return fields[LINK];
    return (await import('../document/json.ts')).queryJson(fields, config.follow.link)[0];
  }

  return {
    async split(page, records) {
      const result: Awaited<ReturnType<Cards['split']>> = { records: [], next: [] };
      for (const record of records) {
        const config = following.get(record.type);
        const link = config && (await linkOf(record, config));
        const { [LINK]: _, ...fields } = record.fields;
        const own = config ? { type: record.type, fields } : record;
        const url = typeof link === 'string' ? parseWebUrl(link, page.url) : undefined;
        if (url && JSON.stringify(fields).length > LARGEST_CARD)
          throw new Error(`a card has over ${LARGEST_CARD / 1000} kB of fields. Take them from its page instead`);
        if (url)
          result.next.push({
            url: withoutFragment(url.href),
            hop: 'F',
            card: { ...own, id: shortHash(signOf(own, config!.key)) },
          });
        else result.records.push(own);
      }
      return result;
    },
    async join(page, { type, fields }, found) {
      const { records = [], errors = [], errorPage } = (await details.get(type)?.extract(page, [])) ?? {};
      const row = { type, fields: { ...fields, ...records[0]?.fields } };
      return {
        ...found,
        errorPage: errorPage ?? (records.length > 0 ? undefined : found.errorPage),
        records: [
          ...(errors.length > 0 ? [] : [row]),
          ...found.records.filter((record) => !following.has(record.type)),
        ],
        errors: [...found.errors, ...errors],
      };
    },
    close: async () => void (await Promise.all([...details.values()].map((extractors) => extractors.close()))),
  };
}
