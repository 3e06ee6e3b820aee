/** A job's Settings, as forms or as YAML. */
import { runsInProcess } from '../../backends/ports.ts';
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import { BadJob } from '../../job/problem.ts';
import { type EditableSettings, type Engine, openSettings } from '../../operations/settings/index.ts';
import { isLimit, LIMIT_KEYS } from '../../run/limits.ts';
import { latestRun, type Run } from '../../run/run.ts';
import type { Page } from '../html/document.ts';
import { choices, note, section } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import { naming } from '../views/forms.ts';
import { LABELS } from '../views/page-words.ts';
import { runPath, settingsPath, withParameters } from '../views/paths.ts';
import { addedSeedsSection } from './added-seeds.ts';
import { listAt } from './field.ts';
import { groupMarkup, problemPlace } from './inputs.ts';
import { sectionsOf } from './sections.ts';

const ON_A_STACK =
  'On a stack, only a deployment can change a schedule, or add a secret, a module or a browser. All else is saved at once. If the job was deployed, its next scheduled run or deployment puts back the settings of its file, so copy the YAML there to keep a change.';

const saveAnd = (then: string, label: string): Html => markup`<button name="then" value="${then}">${label}</button>`;

function limitNote(run: Run | undefined): Content {
  if (run?.state !== 'FINISHED' || !isLimit(run.exit)) return false;
  const label = LABELS[`limits.${LIMIT_KEYS[run.exit]}`];
  return markup`<p class="after">Run ${run.run} ended at “${label}”. Raise that, and it goes on where it stopped. ${saveAnd('go-on', 'Save and go on')}</p>`;
}

function forms({ written }: EditableSettings, name: string, run: Run | undefined, isStack: boolean): Content {
  const after: Record<string, Content> = {
    limits: limitNote(run),
    alerts: markup`<p class="after">${saveAnd('test', 'Save and send a test alert')}</p>`,
  };
  const seed = listAt(written, ['seeds']).find(
    (entry): entry is string => typeof entry === 'string' && /^https?:/.test(entry),
  );
  const pick = markup`<p class="after"><a class="button" href="${withParameters('/pick', { job: name, url: seed })}">Pick from a page</a> Point at what you want, and see the rows at once.</p>`;
  return sectionsOf(written, isStack).map(({ id, title, about, groups }) =>
    section(id, title, about, [id === 'extractors' && pick, groups.map(groupMarkup), after[id]]),
  );
}

const yamlEditor = ({ text }: EditableSettings): Html =>
  section(
    'yaml',
    'YAML',
    'A mark such as (hidden 1) stands for a secret. Leave it to keep that',
    markup`${problemPlace('yaml')}<textarea id="yaml-input" name="yaml" aria-label="The job as YAML" aria-describedby="yaml-problem" rows="${Math.min(40, Math.max(12, text.split('\n').length + 2))}" wrap="off" spellcheck="false">\n${text}</textarea>`,
  );

function deletion({ id, name }: JobEntry, path: string | undefined): Html {
  const question = `Delete ${name} with all its runs? This cannot be undone.`;
  const about = `Its runs, pages and records go for good.${path ? ' Its file is renamed, so that it starts no more runs.' : ''}`;
  return section(
    'delete',
    'Delete',
    '',
    markup`<form class="control once after" method="post" action="/do/delete" data-confirm="${question}">${naming({ name, job: id })}<button class="bad">Delete this job</button> ${about}</form>`,
  );
}

export async function settingsPage(engine: Engine, entry: JobEntry, isYaml: boolean): Promise<Page> {
  const { backend, service } = engine;
  const { name, id } = entry;
  const [isStack, path] = [!runsInProcess(backend), service?.fileOf(name)];
  const settings = await openSettings(engine, entry).catch((error: unknown) =>
    error instanceof BadJob ? error : Promise.reject(error),
  );
  const place = path
    ? `They are saved to ${path}.`
    : `They are saved with the job.${service ? ' With a schedule it gets a file in the served folder.' : ''}`;
  const tabs = [
    { label: 'As forms', href: settingsPath(name), isCurrent: !isYaml },
    { label: 'As YAML', href: `${settingsPath(name)}?as=yaml`, isCurrent: isYaml },
  ];
  const notes = [
    isStack && note('calm', ON_A_STACK),
    settings instanceof BadJob &&
      note('bad', `${settings.message}\nMend it with an editor. Until then the job goes on as it was.`),
  ];
  const form =
    !(settings instanceof BadJob) &&
    // Enter presses a form's first button, which must be the plain Save.
    markup`<form id="settings" class="control edited" method="post" action="/do/settings" autocomplete="off">${naming({ name, job: id })}<input type="hidden" name="version" value="${settings.version}"><input type="hidden" name="as" value="${isYaml && 'yaml'}"><button hidden></button>${
      isYaml ? yamlEditor(settings) : forms(settings, name, await latestRun(backend, id), isStack)
    }<div class="save"><button class="main">Save</button></div></form>`;
  const body = [
    markup`<header id="top"><div class="title"><h1>Settings of ${name}</h1><div class="actions"><a class="button" href="${runPath(name)}">Back to the job</a></div></div><p class="soft">${place}</p>${choices('tabs', 'Show them', tabs)}</header><ul id="notes">${notes}</ul>`,
    form,
    await addedSeedsSection(backend, entry),
    deletion(entry, path),
  ];
  return { title: `Settings · ${name}`, body, refreshMs: 0 };
}
