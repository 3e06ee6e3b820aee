/** What a page came to in the browser, as a document that the signs of a denial can be read from. */
import type { Response } from '../../fetch/exchange.ts';
import { documentOf } from '../../login/log-in.ts';
import { Document } from '../../document/document.ts';
import { siteOfUrl } from '../../scope/url.ts';
import type { RenderedPage } from '../render/types.ts';

/** A script that leaves for the form is a redirect to it. A page whose own data is refused is itself in doubt. */
export function asShown(url: string, response: Response, rendered: RenderedPage | undefined): Document {
  const page = rendered?.document ?? documentOf(url, response);
  const withHead = (status: number, headers = page.head.headers): Document =>
    new Document({ ...page, head: { ...page.head, status, headers }, body: page.content });
  if (rendered?.location) return withHead(302, { location: [rendered.location] });
  const isRefused = rendered?.missing.some((part) => part.status === 401 && siteOfUrl(part.url) === siteOfUrl(url));
  return isRefused ? withHead(403) : page;
}
