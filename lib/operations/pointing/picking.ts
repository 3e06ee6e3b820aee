/** One sitting at a page: what has been picked, what a click picks next, and the pages that it is tried on. */
import type { Backend } from '../../backends/ports.ts';
import type { Document } from '../../document/document.ts';
import { GossamerError } from '../../errors.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import type { Picks, Proposal, Tool } from '../../pipeline/pointing/picks.ts';
import type { Marks } from '../../pipeline/pointing/point.ts';
import { ask } from '../../pipeline/pointing/task.ts';
import { type Fetched, openPages, type Pages, type ReadStored } from './pages.ts';
import { type Preview, previewOf } from './preview.ts';
import { type Choices, type Mode, picksOf, withRendering } from './settings.ts';

export interface Look {
  preview: Preview;
  marks: Marks;
  /** What each ignored part says. */
  ignored: string[];
}

export function refuse(message: string): never {
  throw new GossamerError('USAGE', message);
}

function htmlIn({ page, problem }: Fetched): Document {
  if (!page) refuse(`The page cannot be shown: ${problem}.`);
  if (!page.isHtml) refuse(`This is ${page.type || 'a file'} and no web page, so there is nothing to point at.`);
  return page;
}

export class Picking implements Choices {
  readonly url: string;
  /** As it was when pointing began. */
  readonly job: Job;
  readonly pages: Pages;
  mode: Mode = 'list';
  tool: Tool = 'column';
  picks: Picks;
  renders: boolean;
  proposals: Proposal[] = [];
  first!: Fetched & { page: Document };
  /** The page of an item, once its link has been picked. */
  #detail: Document | undefined;
  /** The other pages, and under the first one's URL a second look at that. */
  #fetched = new Map<string, Fetched>();
  #isFetching = false;
  #latest: { of: unknown[]; result: Promise<Look> } | undefined;

  private constructor(pages: Pages, job: Job, url: string) {
    [this.pages, this.job, this.url] = [pages, job, url];
    [this.picks, this.renders] = [picksOf(job, url), usesBrowser(job)];
  }

  /** Fetches the page, and begins with the job's own picks or else with the likeliest list. */
  static async open(backend: Backend, job: Job, url: string, readStored?: ReadStored): Promise<Picking> {
    const settings = { ...job, politeness: { ...job.politeness, retries: 0 } };
    const picking = new Picking(openPages(backend, settings, url, readStored), settings, url);
    try {
      const isListing = await picking.#load(picking, job.render === undefined);
      const { each, regions, ignored } = picking.picks;
      await picking.setMode(each || (isListing && regions.length + ignored.length === 0) ? 'list' : 'watch');
      return picking;
    } catch (error) {
      await picking.pages.close();
      throw error;
    }
  }

  /** The page that a click is on. */
  get shown(): Document {
    return this.tool === 'detail' ? this.#detail! : this.first.page;
  }

  /** Takes on the choices only if the page can be had with them. Returns whether it looks like a listing. */
  async #load({ mode, picks, renders }: Choices, rendersShells = false): Promise<boolean> {
    const fetched = await this.pages.fetch(withRendering(this.job, { mode, picks, renders }), this.url, rendersShells);
    const page = htmlIn(fetched);
    const { proposals, isListing } = await ask(page, 'propose');
    [this.first, this.proposals, this.picks] = [{ ...fetched, page }, proposals, picks];
    [this.renders, this.#fetched] = [renders || Boolean(fetched.isRendered), new Map()];
    return isListing;
  }

  async setMode(mode: Mode): Promise<void> {
    [this.mode, this.tool] = [mode, mode === 'list' ? 'column' : 'region'];
    const [best] = this.proposals;
    if (mode === 'list' && !this.picks.each && best) await this.setList(best.each);
  }

  async setList(each: string): Promise<void> {
    this.picks = await ask(this.first.page, 'withList', this.picks, each);
    this.tool = 'column';
  }

  async setRendering(renders: boolean): Promise<void> {
    await this.#load({ mode: this.mode, picks: { ...this.picks, more: undefined }, renders });
    // A list that was proposed for the page without its scripts is seldom the one that is wanted.
    const [best] = this.proposals;
    const isProposed = this.proposals.some(({ each }) => each === this.picks.each);
    if (this.mode === 'list' && best && !isProposed) await this.setList(best.each);
    await this.setMode(this.mode);
  }

  /** The tool `detail` shows the page of the first item that has one. */
  async setTool(tool: Tool): Promise<void> {
    if (tool === 'detail') {
      const urls = await ask(this.first.page, 'itemPages', this.picks);
      const url = urls[0] ?? refuse('No item has such a link.');
      const known = this.#fetched.get(url);
      const fetched = known?.page ? known : await this.pages.fetch(withRendering(this.job, this), url, !this.renders);
      this.#detail = htmlIn(fetched);
      if (fetched.isRendered && !this.renders) await this.#load({ mode: this.mode, picks: this.picks, renders: true });
      this.#fetched.set(url, fetched);
    }
    this.tool = tool;
  }

  /** `place` is the element's among all of the page that is shown. */
  async point(place: number): Promise<void> {
    const { tool, picks: before } = this;
    const pointed = await ask(this.shown, 'pointAt', before, tool, place);
    if ('refusal' in pointed) refuse(pointed.refusal);
    const { picks } = pointed;
    if (picks.more && picks.more !== before.more) await this.#load({ mode: this.mode, picks, renders: true });
    this.picks = picks;
    if (tool === 'link' && picks.link) await this.setTool('detail');
    else if (tool === 'item' || tool === 'next') this.tool = 'column';
  }

  /** The preview as far as it has got. The page that it lacks is fetched meanwhile, so ask again while one is `wanted`. */
  async look(): Promise<Look> {
    const choices = { mode: this.mode, picks: this.picks, renders: this.renders };
    const [job, fetched, { page }, shown] = [withRendering(this.job, choices), this.#fetched, this.first, this.shown];
    const of = [this.mode, this.picks, shown, fetched, fetched.size];
    const view = this.tool === 'detail' ? 'detail' : this.mode;
    const work = async (): Promise<Look> => ({
      preview: await previewOf(job, choices, page, (url) => fetched.get(url)),
      marks: await ask(shown, 'marks', choices.picks, view),
      ignored: choices.picks.ignored.length > 0 ? await ask(page, 'textsOf', choices.picks.ignored) : [],
    });
    if (!this.#latest?.of.every((part, at) => part === of[at])) this.#latest = { of, result: work() };
    const result = await this.#latest.result;
    const { wanted } = result.preview;
    if (wanted && !fetched.has(wanted) && !this.#isFetching) {
      this.#isFetching = true;
      void this.pages.fetch(job, wanted).then((own) => {
        fetched.set(wanted, own);
        this.#isFetching = false;
      });
    }
    return result;
  }
}
