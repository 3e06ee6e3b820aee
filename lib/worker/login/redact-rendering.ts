import type { Rendering } from '../../browser/renderer.ts';
import type { Redactor } from '../../login/redact.ts';

/** Scripts may write a cookie or a token into the page, or into the URLs that they ask for. */
export function redactRendering({ text, addStorage }: Redactor, rendering: Rendering): void {
  Object.values(rendering.storage ?? {}).forEach(addStorage);
  rendering.html &&= text(rendering.html);
  rendering.location &&= text(rendering.location);
  rendering.used = rendering.used.map(text);
  for (const part of rendering.missing) part.url = text(part.url);
}
