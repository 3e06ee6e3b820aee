import type { AnyExtractor, ExtractOptions } from '../operations/extract.ts';
import type { Fields } from '../pipeline/records.ts';

/** Runs any extractor on a text of HTML or JSON, as a crawl would, and throws if it fails. `Row` is not checked. */
export async function extract<Row extends object = Fields>(
  text: string,
  extractor: AnyExtractor,
  options?: ExtractOptions,
): Promise<(Row & { url: string; type: string })[]> {
  return (await import('../operations/extract.ts')).extract(text, extractor, options) as never;
}
