/** What the forms of pointing do: open a page, and take each step on it. */
import { pageOf, readableOf } from '../../archive/outcome.ts';
import { runsInProcess } from '../../backends/ports.ts';
import { findJob, type JobEntry } from '../../controller/jobs/jobs.ts';
import { codeOf, messageOf } from '../../errors.ts';
import type { FieldRule } from '../../job/field-schema.ts';
import { parseJob } from '../../job/file.ts';
import { badJob } from '../../job/problem.ts';
import type { Job } from '../../job/schema.ts';
import { editColumn, removeColumn, widenColumn } from '../../operations/pointing/edits.ts';
import type { ReadStored } from '../../operations/pointing/pages.ts';
import { Picking, refuse } from '../../operations/pointing/picking.ts';
import type { Engine, Written } from '../../operations/settings/index.ts';
import type { Column, ColumnKind, Picks } from '../../pipeline/pointing/picks.ts';
import { latestRun } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { idOf } from '../html/elements.ts';
import { type Done, namedJob } from '../server/controls.ts';
import { urlIn, withProblems } from '../settings/controls.ts';
import { applyForm, type Form } from '../settings/field.ts';
import { startGroups } from '../settings/sections.ts';
import { urlField } from '../settings/start.ts';
import { readStored } from '../stored/content.ts';
import { storedAt } from '../stored/lookup.ts';
import { toolsOf } from './page.ts';
import { columnId } from './panel.ts';
import { shownNumber, type Sitting, sittingPath, type Sittings } from './sittings.ts';

const KINDS = ['columns', 'details', 'regions'] as const;
const TYPES: FieldRule['as'][] = ['text', 'number', 'price', 'date', 'url'];

/** Pointing signs in nowhere, since that could end the session of a crawl. */
function storedPagesOf({ backend }: Engine, entry: JobEntry, job: Job): ReadStored | undefined {
  if (!job.login && !job.fetch.cookies) return undefined;
  return async (url) => {
    const run = await latestRun(backend, entry.id);
    const stored = run && (await storedAt({ backend, run, job }, url, ({ status }) => status < 400));
    return stored && (await readStored({ backend, run, job }, readableOf(pageOf(stored.outcome)!))).page;
  };
}

async function unusedJobName({ backend, service }: Engine, name: string): Promise<string> {
  for (let number = 1; ; number++) {
    const own = number > 1 ? `${name}-${number}` : name;
    if (!service?.definitionOf(own) && !(await findJob(backend, own))) return own;
  }
}

/** Takes the Start form, or a URL and the job that the picks are for. */
export function beginPointing(engine: Engine, sittings: Sittings, form: Form): Promise<Done> {
  const { backend } = engine;
  const written: Written = {};
  const groups = form.job ? [] : startGroups(written, !runsInProcess(backend));
  return withProblems(
    () => [{ fields: [urlField()] }, ...groups],
    '',
    async () => {
      const url = urlIn(form);
      const entry = form.job ? await namedJob(backend, form) : undefined;
      written.seeds = [url];
      applyForm(groups, form);
      const { job } = entry
        ? await readSettings(backend, entry.id)
        : parseJob(JSON.parse(JSON.stringify(written)), { name: new URL(url).hostname, folder: '.' });
      written.name ??= await unusedJobName(engine, job.name);
      const picking = await Picking.open(backend, job, url, entry && storedPagesOf(engine, entry, job)).catch(
        (error: unknown) => {
          const message =
            codeOf(error) === 'USAGE' ? messageOf(error) : `The page cannot be shown: ${messageOf(error)}.`;
          throw badJob('The job', [{ path: ['url'], message }]);
        },
      );
      const isOutOfReach = !runsInProcess(backend) && !job.scope.allowPrivate && (await picking.pages.isPrivate());
      return { message: '', path: sittingPath(sittings.add({ picking, entry, written, isOutOfReach })) };
    },
  );
}

function columnIn({ picks }: Picking, id: string | undefined): [ColumnKind, Column] {
  for (const kind of KINDS) for (const column of picks[kind]) if (columnId(kind, column) === id) return [kind, column];
  return refuse('That has been removed.');
}

/** What a click has done, for those who cannot see the marks. */
function newsOf(before: Picks, after: Picks): string {
  if (after.each !== before.each) return 'Took that list.';
  const column = KINDS.flatMap((kind) => after[kind].slice(before[kind].length))[0];
  if (column) return `Picked “${column.name}”.`;
  if (after.link !== before.link) return 'Picked the item’s link. Now click what you want from its page.';
  return after.ignored.length > before.ignored.length ? 'That part is ignored.' : 'Picked the way to the next page.';
}

/** Returns what to say of it, if anything. */
export async function takeStep(sitting: Sitting, form: Form): Promise<string | void> {
  const { picking } = sitting;
  const { picks } = picking;
  const [step, given] = (form.step ?? 'edit').split(':');
  switch (step) {
    case 'mode':
      return picking.setMode(given === 'watch' ? 'watch' : 'list');
    case 'scripts':
      return picking.setRendering(given === 'on');
    case 'tool':
      return picking.setTool(toolsOf(picking).find((tool) => tool === given) ?? picking.tool);
    case 'list':
      return picking.setList(picking.proposals[Number(given)]?.each ?? refuse('The page has no such list.'));
    case 'point':
      if (Number(given) !== shownNumber(sitting))
        refuse('That click was on the page that was shown before. Click again.');
      await picking.point(Number(form.place));
      return newsOf(picks, picking.picks);
    case 'edit': {
      const [kind, column] = columnIn(picking, form.column);
      return editColumn(
        picking,
        kind,
        column,
        form.name?.trim() ?? '',
        TYPES.find((type) => type === form.as) ?? column.rule.as,
      );
    }
    case 'widen':
      return widenColumn(picking, ...columnIn(picking, given));
    case 'remove':
      return removeColumn(picking, ...columnIn(picking, given));
    case 'heed':
      picking.picks = { ...picks, ignored: picks.ignored.filter((selector) => idOf(selector) !== given) };
      return;
    case 'drop':
      if (given === 'next' && picks.more) return picking.setRendering(true);
      picking.picks = given === 'next' ? { ...picks, paging: undefined } : { ...picks, link: undefined, details: [] };
      return picking.setTool('column');
    default:
      refuse('The page has no such step.');
  }
}
