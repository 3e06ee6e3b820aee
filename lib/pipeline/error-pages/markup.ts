/** Signs of a challenge or error page that hold in any language. They are ASCII, so no page need be decoded. */
import type { ErrorPage } from './wording.ts';

/** Only what a guard puts on its own page: the scripts that it adds to every page prove nothing. */
const CHALLENGES = [
  /window\._cf_chl_opt/, // Cloudflare
  /captcha-delivery\.com\/[ci]\.js/, // DataDome
  /id=["']px-captcha/, // HUMAN
  /_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)/, // Imperva
  /id=["']sec-(?:if-)?cpt-|[?&]bm-verify=/, // Akamai
  /window\.gokuProps/, // AWS WAF
  /id=["']anubis_challenge/,
  /sucuri_cloudproxy_js/,
  /\/\.well-known\/(?:sgcaptcha|ddos-guard\/js-challenge)/,
  /action=["'][^"'<>]{0,100}(?:validate|check)[cC]aptcha/,
];
const CHALLENGE = new RegExp(CHALLENGES.map(({ source }) => source).join('|'));
const MOST_CHALLENGE_LINKS = 10;

const CAPTCHA = /class=["'][^"'<>]{0,100}\b(?:g-recaptcha|h-captcha|cf-turnstile|frc-captcha|smart-captcha)\b/;
const FORM_FIELD = /<textarea|type=["']?(?:email|password|tel)\b/i;

/** What shop platforms call the template, on `html` or `body`. */
const NOT_FOUND_TEMPLATE =
  /<(?:html|body)\s[^<>]{0,2000}?["'\s](?:error-?404|(?:template|page)-{1,2}(?:404|not-?found)|pagenotfound|cms-no-?route[\w-]{0,20})["'\s]/i;
/** A page that is drawn by a script cannot set its status, and says here what it would have been. */
const STATED_STATUS = /<meta\s+name=["'](?:prerender-status-code|render:status_code)["']\s+content=["']([45]\d\d)/i;

function hasFewLinks(markup: string): boolean {
  const link = /<a\s/gi;
  for (let count = 0; count <= MOST_CHALLENGE_LINKS; count++) if (!link.test(markup)) return true;
  return false;
}

export const isGuardPage = (markup: string): boolean => hasFewLinks(markup) && CHALLENGE.test(markup);

/** A captcha that guards no form of the site's own. */
export const isBareCaptcha = (markup: string): boolean => CAPTCHA.test(markup) && !FORM_FIELD.test(markup);

export function byStatus(status: number): ErrorPage {
  if ([401, 403, 429, 451, 999].includes(status)) return 'blocked';
  return status === 404 || status === 410 ? 'gone' : 'unavailable';
}

export function byTemplate(markup: string): ErrorPage | undefined {
  const stated = STATED_STATUS.exec(markup)?.[1];
  if (stated) return byStatus(Number(stated));
  return NOT_FOUND_TEMPLATE.test(markup) ? 'gone' : undefined;
}
