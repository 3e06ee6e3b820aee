/** Rewrites the addresses in a style sheet or a `srcset`, for a copy of a page that is shown from elsewhere. */
type Rewrite = (reference: string) => string;

const CSS_REFERENCES =
  /\/\*[^]*?(?:\*\/|$)|@namespace[^;]*|url\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^()\s"']*))\s*\)|@import\s*(?:"([^"\n]*)"|'([^'\n]*)')/gi;
const SRCSET_CANDIDATE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

/** Where scripts keep a picture's address until it scrolls into view. */
const LAZY_SOURCES = {
  src: ['data-src', 'data-lazy-src', 'data-original'],
  srcset: ['data-srcset', 'data-lazy-srcset'],
};

/** In `image-set()` a plain string is an address too. */
const IMAGE_SET = /image-set\((?:"[^"\n]*"|'[^'\n]*'|\([^()]*\)|[^()"';{}])*\)/gi;
const withUrlsInImageSets = (css: string): string =>
  css.replace(IMAGE_SET, (set) =>
    set.replace(/(?:url|type)\([^()]*\)|("[^"]*"|'[^']*')/gi, (all, text?: string) => (text ? `url(${text})` : all)),
  );

export const rewriteStyle = (css: string, rewrite: Rewrite): string =>
  withUrlsInImageSets(css).replace(CSS_REFERENCES, (written: string, ...groups: (string | undefined)[]) => {
    const reference = groups.slice(0, 5).find((group) => group !== undefined);
    if (!reference || /^\s*(?:#|data:)/i.test(reference)) return written;
    return `${written.startsWith('@') ? '@import ' : ''}url("${rewrite(reference.replace(/\\([^\da-f])/gi, '$1'))}")`;
  });

export const rewriteSrcset = (srcset: string, rewrite: Rewrite): string =>
  srcset.replace(SRCSET_CANDIDATE, (_, url: string, size: string) => rewrite(url) + size);

/** The sources that a script would give a picture. */
export const lazySourcesOf = (tag: string, attributes: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(tag === 'img' || tag === 'source' ? LAZY_SOURCES : {}).flatMap(([name, lazyNames]) => {
      const lazy = lazyNames.map((lazyName) => attributes[lazyName]).find(Boolean);
      return lazy ? [[name, lazy]] : [];
    }),
  );
