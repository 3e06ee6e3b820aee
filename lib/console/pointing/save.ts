/** The form that makes a job of the picks, or saves them to the job that they are for. */
import { runsInProcess } from '../../backends/ports.ts';
import { badJob, isMapping } from '../../job/problem.ts';
import { refuse } from '../../operations/pointing/picking.ts';
import { placeOfPicks, writePicks } from '../../operations/pointing/settings.ts';
import { type Engine, saveSettings, startWrittenJob, type Written } from '../../operations/settings/index.ts';
import { readSettings } from '../../seeds/settings.ts';
import { section } from '../html/elements.ts';
import { type Html, markup } from '../html/markup.ts';
import { type Done, namedJob, starting } from '../server/controls.ts';
import { newAlertGroups } from '../settings/alerts.ts';
import { withProblems } from '../settings/controls.ts';
import { applyForm, fieldsOf, type Form, type Group, listAt, readAt, writeAt } from '../settings/field.ts';
import { groupMarkup } from '../settings/inputs.ts';
import { nameField, scheduleField } from '../settings/sections.ts';
import { runPath } from '../views/paths.ts';
import type { Sitting } from './sittings.ts';

/** A new job's settings but for the picks, and the fields that change them. */
function draftOf(
  { backend }: Engine,
  { picking, written: begun, isOutOfReach }: Sitting,
): { written: Written; groups: Group[] } {
  const { mode, picks } = picking;
  const isStack = !runsInProcess(backend);
  const written = structuredClone(begun);
  if (mode === 'watch' && !isStack) written.schedule ??= 'daily';
  const columns = mode === 'list' ? [...picks.columns, ...picks.details] : picks.regions;
  const hasPrice = columns.some(({ name, rule }) => name === 'price' && (rule.as === 'price' || rule.as === 'number'));
  // Only the rules that the picked fields can meet are offered.
  const unmet = hasPrice ? /\.becomes$/ : mode === 'list' ? /\.(?:becomes|falls|below)$/ : /\.(?:added|removed)$/;
  const alerts = newAlertGroups(written, hasPrice || mode === 'list').map((group) => ({
    ...group,
    fields: group.fields.filter(({ name }) => !unmet.test(name)),
  }));
  // Each mode has a schedule field of its own, since an update leaves a field's text as it is.
  const schedule = { ...scheduleField(written, isStack), name: `${mode}-schedule` };
  const reach = fieldsOf(written).check('scope.allowPrivate', false, {
    label: 'Let the stack reach private addresses',
  });
  return {
    written,
    groups: [{ fields: [nameField(written), schedule] }, ...(isOutOfReach ? [{ fields: [reach] }] : []), ...alerts],
  };
}

export function saveSection(engine: Engine, sitting: Sitting): Html {
  const { id, entry, picking } = sitting;
  const after = entry
    ? `${placeOfPicks(picking.job, picking.url) >= 0 ? 'They take the place of the fields that it has picked now. ' : ''}Its other settings stay as they are.`
    : picking.mode === 'list'
      ? 'The job’s Downloads then has the rows as a spreadsheet.'
      : 'The first run notes how the page is. Later runs alert you.';
  return section(
    'keep',
    entry ? `Save to ${entry.name}` : 'Save as a job',
    !entry && 'Settings can change all of this later',
    markup`<form id="keep-form" class="control once" method="post" action="/do/keep-picks" autocomplete="off"><input type="hidden" name="sitting" value="${id}">${!entry && draftOf(engine, sitting).groups.map(groupMarkup)}<p class="after"><button class="main">${entry ? 'Save the picks' : 'Save and start'}</button> ${after}</p></form>`,
  );
}

/**
 * The form's rules for words name the field `text`, and are meant for each watched part. A part that is gone meets no
 * rule for its text, so the notice of that is asked for too.
 */
function aimRules(written: Written, names: string[]): void {
  for (const sink of listAt(written, ['sinks']).filter(isMapping)) {
    if (!Array.isArray(sink.when) || names.length === 0) continue;
    const aimed = (rule: unknown): unknown[] =>
      isMapping(rule) && rule.field === 'text' ? names.map((field) => ({ ...rule, field })) : [rule];
    sink.when = [...new Set([...sink.when.flatMap(aimed), 'layout'])];
  }
}

export async function savePicks(engine: Engine, sitting: Sitting, form: Form): Promise<Done> {
  const { picking, entry } = sitting;
  const { mode, picks, job } = picking;
  const url = picking.first.afterStub ?? picking.url;
  const { rows } = (await picking.look()).preview;
  if (rows.length === 0 && (mode === 'list' || picks.regions.length > 0))
    refuse('Nothing was saved, since the picks find nothing on this page. Click what you want first.');
  if (entry)
    return withProblems(
      () => [],
      'Nothing was saved.',
      async () => {
        // The picks name an extractor by its place, which an edit since then may have moved.
        const { extract } = (
          await readSettings(engine.backend, (await namedJob(engine.backend, { job: entry.name, id: entry.id })).id)
        ).job;
        if (JSON.stringify(extract) !== JSON.stringify(job.extract))
          refuse(
            'Nothing was saved, since the job’s extractors have changed meanwhile. Begin again from its Settings.',
          );
        await saveSettings(engine, entry, undefined, (written) => {
          writePicks(written, job, picking);
          // A job that follows no links would never come to this page.
          if (job.scope.maxHops === 0 && !job.seeds.includes(url)) written.seeds = [...listAt(written, ['seeds']), url];
        });
        return { message: 'Saved. “Run now” reads the pages with these picks.', path: runPath(entry.name) };
      },
    );
  const { written, groups } = draftOf(engine, sitting);
  return withProblems(
    () => groups,
    'Nothing was saved.',
    async () => {
      applyForm(groups, form);
      if (sitting.isOutOfReach && !readAt(written, ['scope', 'allowPrivate']))
        throw badJob('The job', [
          {
            path: ['scope', 'allowPrivate'],
            message: 'The page has a private address, so the stack could not fetch it without this.',
          },
        ]);
      written.seeds = [url];
      writeAt(written, ['scope', 'maxHops'], 0);
      writePicks(written, job, picking);
      if (mode === 'watch')
        aimRules(
          written,
          picks.regions.map(({ name }) => name),
        );
      return starting(await startWrittenJob(engine, written, new URL(url).hostname));
    },
  );
}
