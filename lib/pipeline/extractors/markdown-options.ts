import type { ExtractorConfig } from '../../job/record-schema.ts';
import type { MarkdownOptions } from '../../markdown/types.ts';
import { anyOf } from '../matching.ts';

/** Returns a function that gives a URL the options of the first `article` extractor that matches it. */
export function markdownOptionsOf(extract: readonly ExtractorConfig[]): (url: string) => MarkdownOptions {
  const rules = extract
    .filter((config) => config.type === 'article')
    .map(({ match, content, exclude, links }) => ({ applies: anyOf(match), options: { content, exclude, links } }));
  return (url) => rules.find(({ applies }) => applies(url))?.options ?? {};
}
