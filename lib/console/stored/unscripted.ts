/** Does for a page what its commonest scripts would have done to its looks, since none of them may run. */
import { lazySourcesOf } from '../../exports/references.ts';

type Attributes = Record<string, string>;

const BACKGROUND = /^data-(?:lazy-)?(?:bg|background)(?:-?(?:image|src|url|multi))?$/;
const WAITING_CLASS = /^(?:.*[-_])?lazy(?:[-_]?load(?:ing)?)?$|^lozad$/i;
/** These stay hidden until they are scrolled to. */
const REVEALED = ['data-aos', 'data-sal', 'data-scroll-reveal'];
const MOST_SPRITES = 10;

/** A style sheet that is loaded late is for print, or only preloaded, until its `onload` has run. */
function lateStyleSheet({ onload = '', rel = '', as }: Attributes): Attributes {
  const media = /\bmedia\s*(?:=|['"]\s*,)\s*(['"])(.*?)\1/.exec(onload)?.[2];
  return {
    ...(/\bmedia\b/.test(onload) && { media: media ?? 'all' }),
    ...(/\bpreload\b/i.test(rel) && as === 'style' && onload && { rel: 'stylesheet' }),
  };
}

export function asIfScriptsRan(tag: string, written: Attributes): Attributes {
  if (tag === 'link') return { ...written, ...lateStyleSheet(written) };
  const sources = lazySourcesOf(tag, written);
  const background = Object.entries(written).find(([name, value]) => BACKGROUND.test(name) && /[./]/.test(value))?.[1];
  const classes = written.class?.split(/\s+/) ?? [];
  const isWaiting = classes.some((name) => WAITING_CLASS.test(name));
  if (!isWaiting && !background && Object.keys(sources).length === 0 && !REVEALED.some((name) => name in written))
    return written;
  const image = background && (background.includes('url(') ? background : `url(${JSON.stringify(background.trim())})`);
  const style = [written.style, image && `background-image: ${image}`, 'opacity: 1 !important'];
  return {
    ...written,
    ...sources,
    class: [...classes.filter((name) => name !== 'lazyload'), 'lazyloaded', 'loaded', 'aos-animate'].join(' '),
    style: style.filter(Boolean).join('; '),
  };
}

const SPRITE_USE = /(<use\b[^<>]*?\bhref\s*=\s*["']?)([^"'#\s<>]+)#/gi;

/** A browser takes an SVG sprite only from the page's own origin, and a sandboxed page has none. So it joins the page. */
export async function withSprites(
  html: string,
  url: string,
  read: (url: string) => Promise<string | undefined>,
): Promise<string> {
  const base = URL.parse(/<base\s[^<>]*?href=["']?([^"'\s>]+)/i.exec(html)?.[1] ?? '', url)?.href;
  const references = [...new Set(Array.from(html.matchAll(SPRITE_USE), (found) => found[2]!))].slice(0, MOST_SPRITES);
  const sprites = await Promise.all(
    references.map(async (reference, at) => {
      const target = URL.parse(reference.replaceAll('&amp;', '&'), base);
      const svg = target && /^https?:$/.test(target.protocol) ? await read(target.href) : undefined;
      // Its ids must not be those of the page, or of another sprite.
      return svg?.replace(/\sid\s*=\s*["']|href\s*=\s*["']#|url\(["']?#/g, `$&sprite${at}-`) ?? '';
    }),
  );
  if (!sprites.some(Boolean)) return html;
  const local = html.replace(SPRITE_USE, (all, start: string, reference: string) =>
    references.includes(reference) ? `${start}#sprite${references.indexOf(reference)}-` : all,
  );
  return `${local}<div aria-hidden="true" style="position: absolute; width: 0; height: 0; overflow: hidden">${sprites.join('')}</div>`;
}
