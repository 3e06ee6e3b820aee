/** Pointing, as the console's server calls it. */
import { jobNamed } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import type { Engine } from '../../operations/settings/index.ts';
import type { Page } from '../html/document.ts';
import type { Access } from '../server/access.ts';
import type { Done } from '../server/controls.ts';
import type { Form } from '../settings/field.ts';
import { beginPointing, takeStep } from './controls.ts';
import { openFrame } from './frame.ts';
import { askingPage, pickingPage } from './page.ts';
import { savePicks } from './save.ts';
import { createSittings } from './sittings.ts';

export interface Pointing {
  controls: Record<string, (engine: Engine, form: Form) => Promise<Done>>;
  /** Without an id it asks which page. */
  page(id: string | undefined, parameters: Form): Promise<Page>;
  /** The frame's page, or one of its parts. Returns nothing without the right grant. */
  content(address: { grant: string; id: string; page: string; part?: string }): Promise<Response | undefined>;
  close(): Promise<void>;
}

export function createPointing(engine: Engine, access: Access): Pointing {
  const sittings = createSittings();
  // No job can have this name.
  const subjectOf = (id: string): string => `/pick/${id}`;
  const framePath = (id: string): string => `/pointed/${access.grantFor(subjectOf(id))}/${id}`;
  return {
    controls: {
      point: (_, form) => beginPointing(engine, sittings, form),
      pick: async (_, form) => ({ message: (await takeStep(sittings.get(form.sitting), form)) ?? '' }),
      async 'keep-picks'(_, form) {
        const sitting = sittings.get(form.sitting);
        const done = await savePicks(engine, sitting, form);
        if (!done.problems) sittings.end(sitting.id);
        return done;
      },
    },
    page: async (id, { job, url }) =>
      id
        ? pickingPage(engine, sittings.get(id), framePath(id))
        : askingPage(job ? await jobNamed(engine.backend, job) : undefined, url),
    async content({ grant, id, page, part }) {
      if (!access.isGrant(grant, subjectOf(id))) return undefined;
      const { picking, shown, frames } = sittings.get(id);
      const [document, path] = [shown[Number(page)], `${framePath(id)}/${Number(page)}`];
      if (!document) throw new GossamerError('NOT_FOUND', 'The frame has shown no such page.');
      const frame = await (frames.get(path) ?? frames.set(path, openFrame(picking.pages, document, path)).get(path)!);
      return part === undefined ? frame.page() : frame.part(Number(part));
    },
    close: sittings.close,
  };
}
