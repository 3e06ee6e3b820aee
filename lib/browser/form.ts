/** Fills in a form in the browser and submits it, as a login needs. */
import { GossamerError, messageOf } from '../errors.ts';
import { someOf } from '../wording.ts';
import { createTabs } from './chrome/tabs.ts';
import { capture } from './load/capture.ts';
import { type Load, type PageStorage, startLoad } from './load/load.ts';
import { PATIENCE, settle } from './load/settle.ts';
import { type CookieStore, type Send, withCookies } from './parts/cookie-store.ts';
import { replyOf } from './parts/fetcher.ts';
import type { FetchPart } from './parts/part.ts';

export interface FormToSubmit {
  /** The page with the form. */
  url: string;
  /** The form's selector. The default is the form with a password field. */
  form?: string;
  /** Values by their fields' names or ids. Other fields stay as the page has them. */
  fields: Record<string, string>;
  /** Every request goes through it, with the Cookie header already set. No rule of the job's is applied here. */
  send: Send;
  /** Gets the cookies of responses, and those that scripts set. */
  cookies: CookieStore;
  timeout?: number;
  signal?: AbortSignal;
}

export interface SubmittedForm {
  /** Where the browser ended up, and what it showed there. */
  url: string;
  html: string;
  /** The storage of that URL's origin, to hand to later pages there. */
  storage: PageStorage;
  /** The fields that each of the form's pages took. */
  steps: string[][];
}

const TIMEOUT = 60_000;
const MOST_STEPS = 5;

async function submitIn(load: Load, { url, form, fields }: FormToSubmit): Promise<SubmittedForm> {
  await load.navigate();
  await settle(load, PATIENCE.loading);
  const steps: string[][] = [];
  do {
    const sent = steps.flat();
    const submission = await load.call('submit', form ?? null, fields, sent);
    if (!submission && sent.length > 0)
      throw new GossamerError(
        'BAD_JOB',
        `The login at ${url} asked for no password after ${someOf(sent)}. Check login.fields.`,
      );
    if (!submission) {
      const wanted = form ? `that matches "${form}"` : 'with a password field';
      throw new GossamerError('BAD_JOB', `${url} has no form ${wanted}. Check login.url and login.form.`);
    }
    if (submission.lacking.length > 0)
      throw new GossamerError(
        'BAD_JOB',
        `The form at ${url} has no field named ${submission.lacking.join(' or ')}. Check login.fields.`,
      );
    steps.push(submission.taken);
    await settle(load, PATIENCE.loading);
  } while (steps.length < MOST_STEPS && Object.keys(fields).some((name) => !steps.flat().includes(name)));
  const { html, url: reached, storage } = await capture(load);
  return { url: reached, html, storage, steps };
}

/** It starts a browser of its own and ends it. It throws `BAD_JOB` if the form or a field is not there. */
export async function submitForm(wanted: FormToSubmit): Promise<SubmittedForm> {
  const { url, cookies, signal, timeout = TIMEOUT } = wanted;
  const send = withCookies(wanted.send, cookies);
  const fetchPart: FetchPart = async (request) =>
    replyOf(request, await (request.isFirstParty ? send : wanted.send)(request));
  const tabs = createTabs({ least: 1, most: 1 });
  try {
    return await tabs.use(async (tab) => {
      const load = startLoad(tab, { url, cookies, fetchPart, wantsImages: false, timeout, signal });
      return submitIn(load, wanted).finally(load.end);
    });
  } catch (error) {
    if (error instanceof GossamerError) throw error;
    throw new GossamerError('CRAWL_FAILED', `The form at ${url} could not be submitted: ${messageOf(error)}.`, {
      cause: error,
    });
  } finally {
    await tabs.close();
  }
}
