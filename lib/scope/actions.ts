/** Links that do something when they are followed. Only a URL's shape is judged, never a word within a page's name. */
import { unescape } from 'node:querystring';

const oneOf = (...sources: string[]): RegExp => new RegExp(`^(?:${sources.join('|').replaceAll(' ', '|')})$`);

const OBJECT =
  '(?:(?:post|page|comment|topic|thread|item|message|article|entry|user|profile|account|file|product|node)s?)?';
const BASKET = '(?:shopping)?(?:cart|basket|bag|wishlist|compare|favou?rites?|warenkorb|panier|carrito)';

/** What a link does, and the names for it, in lower case and without separators. */
const VERBS: [does: string, names: RegExp][] = [
  [
    'logs out',
    oneOf('(?:user|customer|account|do|my)?(?:log|sign)(?:out|off)', 'abmelden ausloggen deconnexion cerrarsesion'),
  ],
  [
    'edits',
    oneOf(
      `(?:edit|modify|rename|revert|rollback|restore|undo|(?:un)?(?:lock|protect|publish)|approve)${OBJECT}`,
      'editsource formedit',
    ),
  ],
  ['deletes', oneOf(`(?:delete|del|remove|destroy|trash|purge|undelete)${OBJECT}`)],
  [
    'votes',
    oneOf(
      `(?:(?:up|down|un)?vote(?:up|down)?|(?:un|dis)?like|react|thanks?|(?:un)?(?:flag|star|favou?rite|bookmark))${OBJECT}`,
    ),
  ],
  [
    'subscribes',
    oneOf(
      `(?:un)?(?:subscribe|watch|follow)${OBJECT}`,
      '(?:add|remove)subscription',
      'mark(?:as|all|forums?)?(?:un)?read',
    ),
  ],
  ['posts', oneOf('(?:new|add|post)?reply', '(?:new|add)(?:thread|topic|comment)')],
  [
    'fills a cart',
    oneOf(`(?:add|remove)(?:item|product)?(?:2|to|from)?${BASKET}`, `${BASKET}(?:add|update|remove|clear)`, 'buynow'),
  ],
];

/** Parameters that choose what a script does. */
const COMMAND = oneOf(
  'action act do mode op operation task cmd command func function route event veaction wcajax controller',
);
/** Parameters that choose a script's page. A word in one may be a page's name, unless it is a way to log out. */
const ROUTE = oneOf('page pg p view section module mod method m a r path url go show screen');
/** These are commands as a command's value, and ordinary words in a path. */
const COMMAND_VERBS: typeof VERBS = [
  ['edits', oneOf('save submit update move upload draft draftdel recover markpatrolled')],
  ['posts', oneOf('post quote')],
  ['votes', oneOf('rate')],
  ['fills a cart', oneOf('add addproduct additem')],
  ['opens a form for an account', oneOf('login register resendpwd lostpassword')],
];
/** DokuWiki offers these editors on every page. Under `action` the same words show a profile or a picture. */
const EDITORS = oneOf('profile admin media');
/** It also offers to work these out for every page. They hold nothing that the pages and their revisions do not. */
const DERIVED_VIEWS = oneOf('export_(?:raw|xhtml|xhtmlbody|pdf|odt) diff backlink');
/** Parameters that are an action whatever their value. */
const ACTION_PARAMETER = oneOf(
  '.*(?:log|sign)(?:out|off) delete remove removeitem (?:up|down)?vote (?:un)?subscribe unwatch',
  `(?:add|remove)(?:to|from)${BASKET}`,
);

const SCRIPT = /\.(?:php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm)$/i;
/** Below these, a verb is the subject of a page. */
const REFERENCE = oneOf(
  'docs? documentation manuals? guides? reference ref help faq kb tutorials? howto learn',
  'tags? tagged category categories glossary dictionary define search commands? man',
);
const COLLECTION = oneOf(
  'posts pages threads topics comments users products items issues questions notes projects wiki node',
);
const OWNER = oneOf('profile account user comment post message settings bin');
const CART_VERB = oneOf('add change update clear empty remove delete');
const IS_BASKET = oneOf(`(?:product)?${BASKET}`);
const DATED = /\/(?:19|20)\d\d\/(?:\d\d?\/){0,2}$/;
const ID = /(?:^|\.)\d+$|^(?=.*\d)[\da-f-]{16,}$/i;
const NAMES_AN_OBJECT = /[?&;](?:\w*id|p|t|item|post|page|topic|thread|product|\w*(?:token|nonce|csrf)\w*)=/i;

const BEACON = new RegExp(
  [
    String.raw`/lib/exe/(?:taskrunner|indexer)\.php|/(?:wp-)?cron\.php|/app\.php/cron/|Special:CentralAutoLogin/`,
    String.raw`/(?:matomo|piwik)\.php|/__utm\.gif|/cdn-cgi/rum|/(?:[gjr]/)?collect\?v=\d|facebook\.com/tr/?\?`,
    String.raw`/(?:beacon|pixel|track|tracker|tracking|counter|count|hit|ping|1x1)\.(?:gif|png|php|cgi)\?.`,
    String.raw`/(?:beacon|pixel)/?\?.`,
  ].join('|'),
  'i',
);

const squash = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');
const verbIn = (name: string, verbs = VERBS): string | undefined => verbs.find(([, names]) => names.test(name))?.[0];

function inSegment(segments: string[], at: number, search: string): string | undefined {
  const segment = segments[at]!;
  const before = segments.slice(0, at).map(squash);
  const isScript = SCRIPT.test(segment);
  const special = /^[^:]+:(.+)/.exec(segment)?.[1];
  if (special) return /^special:/i.test(segment) && verbIn(squash(special)) === 'logs out' ? 'logs out' : undefined;
  if (!isScript && segment.includes('.')) return undefined;
  const name = squash(segment.replace(SCRIPT, ''));
  const isCartVerb = CART_VERB.test(name) && before.slice(-2).some((parent) => IS_BASKET.test(parent));
  const does = isCartVerb ? 'fills a cart' : verbIn(name);
  if (!does) return undefined;

  // Video sites have no other address for their pages.
  if (name === 'watch' && !ID.test(segments[at - 1] ?? '')) return undefined;
  if (NAMES_AN_OBJECT.test(search) && at === segments.length - 1) return does;
  const isArticle =
    before.some((folder) => REFERENCE.test(folder)) || (before.at(-1) === 'wiki' && /^[A-Z]/.test(segment));
  if (isArticle || DATED.test(`/${segments.slice(0, at).join('/')}/`)) return undefined;
  if (does === 'logs out' || (does === 'fills a cart' && !before.includes('blog')) || (isScript && search !== ''))
    return does;
  const isLast = at === segments.length - 1;
  const hasObject =
    (isLast && (ID.test(segments[at - 1] ?? '') || COLLECTION.test(before.at(-2) ?? ''))) ||
    (ID.test(segments[at + 1] ?? '') && before.at(-1) !== 'blog') ||
    OWNER.test(before.at(-1) ?? '');
  return hasObject ? does : undefined;
}

function inPath(path: string, search: string): string | undefined {
  const segments = path.split('/').filter(Boolean);
  for (let at = 0; at < segments.length; at++) {
    const does = inSegment(segments, at, search);
    if (does) return does;
  }
}

function inParameter(written: string, value: string): string | undefined {
  const name = squash(written);
  if (value === '' && written.includes('/')) return inPath(written, '');
  if (name === 'replytocom') return 'posts';
  if (ACTION_PARAMETER.test(name) && !/^(?:0|false|no)$/.test(value)) return verbIn(name);
  // Drupal and MediaWiki without URL rewriting have their paths here.
  if ((name === 'q' && value.includes('/')) || (name === 'title' && value.includes(':'))) return inPath(value, '');
  if (name === 'add' && /^\d+$/.test(value)) return 'fills a cart';
  if (ROUTE.test(name) && !value.includes('//')) {
    const does = inPath(value, '');
    return does === 'logs out' || /^(?:r|path)$/.test(name) ? does : undefined;
  }
  if (!COMMAND.test(name)) return undefined;
  if (name === 'do' && EDITORS.test(value)) return 'edits';
  if (name === 'do' && DERIVED_VIEWS.test(value)) return 'exports, compares or searches pages';
  const words = value
    .split(/[^A-Za-z\d]+|(?=[A-Z][a-z])/)
    .map(squash)
    .filter(Boolean);
  const [whole, last] = [words.join(''), words.at(-1) ?? ''];
  return (
    verbIn(whole) ??
    verbIn(last) ??
    verbIn(words[0] ?? '') ??
    verbIn(whole, COMMAND_VERBS) ??
    (value.includes('/') ? inPath(value, '') : undefined)
  );
}

/** Most URLs have no query and none of these, and are spared the rest. */
const MAY_ACT =
  /[?%]|log.?o|sign.?o|abmeld|auslog|connex|cerrar|edit|modif|rename|re(?:vert|store|move|act|ply|ad\b)|rollb|undo|lock|protect|publish|approve|del|destroy|trash|purge|vote|like|thank|flag|star\b|favo|bookmark|subscri|watch|follow|(?:new|add).?(?:thr|top|com)|cart|basket|bag|wish|compare|korb|panier|carrito|buy|cron|\.php|special:|__utm|cdn-cgi/i;

/** As the end of a path, these act for whoever is signed in. For a stranger they are a page, or lead to a login. */
const FOR_ACCOUNTS =
  /^[^?]*\/(?:watch|follow|subscribe|bookmark|star|favou?rite|thanks)(?:\/[\w-]*\d[\w-]*)?\/?(?:\?(?!.*(?:token|nonce|csrf|key|hash)).*)?$/i;

/** Whether it takes an account for a link to act. */
export const needsAccount = (url: string): boolean =>
  FOR_ACCOUNTS.test(url) && !actionOf(url.replace(/(?<=\/\/[^/]*)\/[^?]*/, '/'));

/** What a link does, such as "logs out", if it is an action or a beacon. */
export function actionOf(url: string): string | undefined {
  const start = url.indexOf('/', 8);
  if (!MAY_ACT.test(url.slice(start))) return undefined;
  if (BEACON.test(url)) return 'counts a view or starts a task';
  const [, path = '', search = ''] = /^([^?#]*)([^#]*)/.exec(url.slice(start))!;
  for (const parameter of search.slice(1).split(/[&;]/)) {
    const [name = '', value = ''] = parameter.split('=', 2).map((part) => unescape(part));
    const does = inParameter(name, value);
    if (does) return does;
  }
  return inPath(unescape(path), search);
}
