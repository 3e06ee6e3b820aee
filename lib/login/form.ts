/** Reads a login form, and fills it in as a browser would. */
import type { Cheerio, CheerioAPI } from 'cheerio/slim';
import { GossamerError } from '../errors.ts';
import type { Request } from '../fetch/exchange.ts';
import type { LoginSettings } from '../job/login.ts';
import type { Document } from '../document/document.ts';
import { treeOf } from '../document/tree.ts';
import { parseWebUrl } from '../scope/url.ts';
import { someOf } from '../wording.ts';

type FormNodes = ReturnType<CheerioAPI>;
type FormField = [name: string, value: string];

const PASSWORD = 'input[type=password i]';
const OUT_OF_SIGHT =
  '[hidden], [aria-hidden=true], input[tabindex="-1"], .hidden, .hide, .d-none, [style*="display:none"], [style*="display: none"]';
const BUTTON = 'button:not([type]), [type=submit i], input[type=image i]';

const unusable = (message: string): GossamerError => new GossamerError('BAD_JOB', message);

/** A form's own controls, and those that name it from outside. */
function controlsOf($: CheerioAPI, form: FormNodes): FormNodes[] {
  const id = form.attr('id');
  return $('input, select, textarea, button')
    .toArray()
    .map((element): FormNodes => $(element))
    .filter((control) =>
      control.attr('form') ? control.attr('form') === id : control.closest('form').is(form as Cheerio<never>),
    );
}

const answersTo = (control: FormNodes, key: string): boolean =>
  control.attr('name') === key || control.attr('id') === key;

/** A page may offer to register too, so the form that has the job's fields and the fewest others goes first. */
function findForm(
  $: CheerioAPI,
  { form, fields }: LoginSettings,
  usual = `form:has(${PASSWORD})`,
): FormNodes | undefined {
  const candidates = form ? $(form).closest('form').add($(form).find('form')) : $(usual);
  const misfit = (candidate: FormNodes): number => {
    const controls = controlsOf($, candidate).filter((control) => !control.is('[type=hidden i]'));
    const lacking = Object.keys(fields).filter((key) => !controls.some((control) => answersTo(control, key)));
    return 100 * lacking.length + 10 * candidate.find(PASSWORD).length + controls.length;
  };
  const forms = candidates.toArray().map((element): FormNodes => $(element));
  return forms.sort((a, b) => misfit(a) - misfit(b))[0];
}

const having = (controls: FormNodes[], fields: LoginSettings['fields']): LoginSettings['fields'] =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => controls.some((control) => answersTo(control, key))));

/** A page for the name may have a password field out of sight, for the sake of password managers. */
const asksForPassword = (controls: FormNodes[]): boolean =>
  controls.some((control) => control.is(PASSWORD) && control.closest(OUT_OF_SIGHT).length === 0);

export function showsPasswordForm(page: Document): boolean {
  const $ = treeOf(page);
  return $('form')
    .toArray()
    .some((form) => asksForPassword(controlsOf($, $(form))));
}

/** One page of a login, with the fields that it takes. */
export interface LoginStep {
  login: LoginSettings;
  /** It asks who is logging in, and a later page asks for the password. */
  isForName: boolean;
}

/** `sent` are the fields that earlier pages have taken. The last page gets those again only if it asks for them. */
export function stepOf(page: Document, login: LoginSettings, sent: string[]): LoginStep {
  const $ = treeOf(page);
  const form = login.form !== undefined && (sent.length === 0 || $(login.form).length > 0) ? login.form : undefined;
  const found = findForm($, { ...login, form }, 'form');
  const controls = found ? controlsOf($, found).filter((control) => !control.is('[type=hidden i], [disabled]')) : [];
  const taken = having(controls, login.fields);
  const left = Object.entries(login.fields).filter(([key]) => !sent.includes(key));
  const hasNew = left.some(([key]) => key in taken);
  const isForName =
    hasNew && left.some(([key]) => !(key in taken)) && !(form ? asksForPassword(controls) : showsPasswordForm(page));
  const fields = isForName ? taken : { ...taken, ...Object.fromEntries(left) };
  return { login: { ...login, form: isForName ? (form ?? 'form') : form, fields }, isForName };
}

/** Whether the page shows the job's login form, and not some other form with a password. */
export function showsLoginForm(page: Document, login: LoginSettings): boolean {
  if (!page.isHtml) return false;
  const $ = treeOf(page);
  const form = findForm($, login);
  const controls = form ? controlsOf($, form) : [];
  return (
    controls.length > 0 && Object.keys(login.fields).every((key) => controls.some((control) => answersTo(control, key)))
  );
}

/** What a control sends if nobody touches it. */
function defaultOf(control: FormNodes): string | undefined {
  if (control.is('select')) {
    const chosen = control.find('option[selected]').last();
    const option = chosen.length > 0 ? chosen : control.find('option').first();
    return option.length > 0 ? option.attr('value') : undefined;
  }
  if (control.is('textarea')) return control.text();
  if (control.is('[type=checkbox i], [type=radio i]'))
    return control.is('[checked]') ? control.attr('value') : undefined;
  return control.is('button, [type=button i], [type=reset i], [type=file i]') || control.is(BUTTON)
    ? undefined
    : (control.attr('value') ?? '');
}

function valueOf(control: FormNodes, given: string | undefined): string | undefined {
  if (given === undefined) return defaultOf(control);
  if (control.is('[type=checkbox i]')) return given === 'false' ? undefined : control.attr('value');
  return control.is('[type=radio i]') && control.attr('value') !== given ? undefined : given;
}

async function encode(fields: FormField[], enctype: string): Promise<{ type: string; body: Buffer }> {
  const parts = new FormData();
  for (const [name, value] of fields) parts.append(name, value);
  const encoded = new Response(/multipart/i.test(enctype) ? parts : new URLSearchParams(fields));
  const type = encoded.headers.get('content-type')!.replace(/;charset=.*/, '');
  return { type, body: Buffer.from(await encoded.arrayBuffer()) };
}

/** The request that pressing Enter in the filled-in form would make. `login.fields` has its secrets filled in. */
export async function submissionOf(page: Document, login: LoginSettings, isForName = false): Promise<Request> {
  const $ = treeOf(page);
  const form = findForm($, login);
  if (!form) {
    const wanted = login.form ? `that matches "${login.form}"` : 'with a password field';
    throw unusable(
      `${page.url} has no form ${wanted}. Check login.url, or set "render: always" if a script makes the form.`,
    );
  }
  const controls = controlsOf($, form).filter((control) => control.attr('name') && !control.is('[disabled]'));
  const given = Object.entries(login.fields);
  const lacking = given.filter(([key]) => !controls.some((control) => answersTo(control, key)));
  if (lacking.length > 0) {
    const names = controls
      .filter((control) => control.is('input:not([type=hidden i])'))
      .map((control) => control.attr('name')!);
    throw unusable(
      `The form at ${page.url} has no field "${lacking[0]![0]}". Its fields are: ${someOf(names)}. Check login.fields.`,
    );
  }
  const givenFor = (control: FormNodes): string | undefined => given.find(([key]) => answersTo(control, key))?.[1];
  const button = controlsOf($, form).find((control) => control.is(BUTTON));
  const fields = controls.flatMap((control): FormField[] => {
    const isPressed = button?.is(control as Cheerio<never>);
    const value = valueOf(control, givenFor(control)) ?? (isPressed ? (control.attr('value') ?? '') : undefined);
    return value === undefined ? [] : [[control.attr('name')!, value]];
  });

  const setting = (name: string): string => button?.attr(`form${name}`) ?? form.attr(name) ?? '';
  const base = parseWebUrl($('base[href]').attr('href') ?? '', page.url)?.href ?? page.url;
  const url = setting('action').trim() ? parseWebUrl(setting('action'), base)?.href : page.url;
  if (url && isForName && setting('method').toLowerCase() !== 'post')
    return {
      url: `${url.replace(/[?#].*/, '')}?${new URLSearchParams(fields).toString()}`,
      headers: { referer: page.url },
    };
  if (!url || setting('method').toLowerCase() !== 'post')
    throw unusable(`The form at ${page.url} is not posted, so a script must send it. Set "render: always".`);
  if (page.url.startsWith('https:') && !url.startsWith('https:'))
    throw unusable(`The form at ${page.url} would send the password unencrypted, to ${new URL(url).origin}.`);
  const { type, body } = await encode(fields, setting('enctype'));
  return {
    url,
    method: 'POST',
    body,
    headers: { 'content-type': type, origin: new URL(page.url).origin, referer: page.url },
  };
}

/** A page of hidden fields that posts itself is how single sign-on hands a member back. */
export function isRelayForm(page: Document): boolean {
  if (!page.isHtml || page.size > 100_000) return false;
  const $ = treeOf(page);
  return (
    $('form').length === 1 &&
    $('form input[name=SAMLResponse], form input[name=id_token], form input[name=wresult]').length > 0
  );
}
