/** The pages about a member's own account, which show its keys and its address. Only a URL's shape is judged. */
import { unescape } from 'node:querystring';

const oneOf = (...sources: string[]): RegExp => new RegExp(`^(?:${sources.join('|').replaceAll(' ', '|')})$`);

const SETTINGS =
  'settings|preferences|prefs|einstellungen|parametres|preferencias|preferenze|impostazioni|instellingen|voorkeuren|preferencje|настроики|個人設定|参数设置';
const KEYS =
  '(?:api|access|personalaccess|reset)(?:keys?|tokens?)|(?:change|remove|bot|app)(?:passwords?|email|credentials)|twofactor(?:auth)?|2fa|mfa';
const ACCOUNT = 'account|konto|compte|cuenta|conta';

/** These name nothing else, wherever they stand. */
const OWN_AREA = oneOf(
  `(?:my|your|mein|mon|mi|minha|mijn)(?:${ACCOUNT}|profile?|${SETTINGS})`,
  `(?:account|user|profile|personal)(?:${SETTINGS})`,
  'edit(?:account|profile) ucp usercp',
);
/** These are the member's own at the top of a site, and may be a subject further down. */
const AREA = oneOf(ACCOUNT, SETTINGS, KEYS);
/** These are the member's own below an `OWNER`. */
const SECTION = oneOf(
  ACCOUNT,
  SETTINGS,
  KEYS,
  'password email security tokens? keys sessions billing notifications inbox messages (?:edit)?watchlist',
);
const OWNER = oneOf(ACCOUNT, 'accounts my me users? u members? customers? profiles?');
/** What an application's address may begin with: a language, a version or its folder. */
const PREFIX = oneOf(
  '[a-z]{2}(?:[-_][a-z]{2})? v\\d+ - api apps? web portal dashboard (?:\\w+-)?admin forums? board community shop store',
  'index\\.php',
);
/** Below these, any word is the subject of a page. */
const ARTICLES = oneOf(
  'docs? documentation manuals? guides? reference help support faq kb tutorials? howto learn wiki',
  'blog news articles? posts? pages? topics? threads? t tags? category categories products? search \\d{4}',
);
/** A wiki's own pages are in this namespace, and its articles outside. */
const SPECIAL = /^(?:e?spe[cz]ial\w*|speciaal|specjalna|служебная|特別|特殊):([^/]+)/;
/** The parameters in which a script is given a page's name. */
const ROUTE = oneOf('title q route r path action act do mode op controller');
/** These hold a page's name too, or an article's, which begins with a capital. */
const PAGE = oneOf('page pg p view section module');
const SCRIPT = /\.(?:php\d?|aspx?|jspa?|do|action|cgi|pl|cfm|html?|json)$/;
const FILE = /\.\w{2,5}$/;

const plain = (text: string): string =>
  unescape(text).normalize('NFD').replace(/\p{M}/gu, '').normalize().toLowerCase();
const wordOf = (segment: string): string => segment.replace(SCRIPT, '').replace(/[-_ +]/g, '');

function isAccountPath(path: string, hasQuery: boolean): boolean {
  const segments = plain(path).split('/').filter(Boolean);
  const special = segments.flatMap((segment) => SPECIAL.exec(segment)?.[1] ?? [])[0];
  if (special) return SECTION.test(wordOf(special)) || OWN_AREA.test(wordOf(special));

  const words = segments.map(wordOf);
  if (FILE.test(words.at(-1) ?? '')) return false;
  const top = segments.findIndex((segment) => !PREFIX.test(segment));
  const isBelowOwner = (at: number): boolean => words.slice(Math.max(0, at - 2), at).some((word) => OWNER.test(word));
  for (const [at, word] of words.entries()) {
    // A number below an owner is its id, and not a year.
    if (ARTICLES.test(word) && !(/^\d/.test(word) && isBelowOwner(at))) return false;
    if (OWN_AREA.test(word) || (at === top && AREA.test(word)) || (SECTION.test(word) && isBelowOwner(at))) return true;
    // With a name or a number it is someone else's.
    const isBare = at === words.length - 1 && !hasQuery;
    if (word === 'profile' && isBare && (at === top || OWNER.test(words[at - 1]!))) return true;
  }
  return false;
}

export function isAccountPage(url: string): boolean {
  const { pathname, searchParams } = new URL(url);
  const parameters = [...searchParams];
  const isRoute = ([name, value]: [string, string]): boolean =>
    // A bare word may be an article's title, or what was searched for.
    PAGE.test(name) ? !/^[A-Z]/.test(value) : ROUTE.test(name) && (!/^(?:title|q)$/.test(name) || /[:/]/.test(value));
  // Some forums go on with a route after semicolons, as in `action=profile;area=account`.
  const pathOf = (route: string): string => route.replace(/;\w+=/g, '/');
  return (
    isAccountPath(pathname, parameters.length > 0) ||
    parameters.filter(isRoute).some(([, value]) => isAccountPath(pathOf(value), parameters.length > 1))
  );
}
