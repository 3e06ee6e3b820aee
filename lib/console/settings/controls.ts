/** What the forms that make, change and delete a job do. */
import { runsInProcess } from '../../backends/ports.ts';
import type { SinkTest } from '../../delivery/test-message.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { BadJob, badJob, type Problem } from '../../job/problem.ts';
import { seedUrlOf } from '../../job/seed.ts';
import { NameTaken } from '../../operations/crawl.ts';
import { goOnPastLimit, removeJob, testAlerts } from '../../operations/settings/actions.ts';
import { type Engine, saveSettings, startWrittenJob, type Written } from '../../operations/settings/index.ts';
import { counted } from '../../wording.ts';
import { type Done, namedJob, starting } from '../server/controls.ts';
import { inPageWords } from '../views/page-words.ts';
import { runPath, settingsPath } from '../views/paths.ts';
import { removeChosenSeeds } from './added-seeds.ts';
import { applyForm, fieldFor, type Form, type Group } from './field.ts';
import { sectionsOf, startGroups } from './sections.ts';
import { urlField } from './start.ts';

/** What the schema says to someone who writes a file, for someone who fills in a form. */
const FORM_WORDS: [RegExp, string][] = [
  [/^It is missing\. Add it\./, 'Fill this in.'],
  [/, or \$\{NAME\} to read one from the environment/, ''],
  [/^There is nowhere to start.*/, 'Give at least one URL.'],
  [/ Add "extract: product" for prices\./, ' Tick “Extract products” for prices.'],
  [/^Expected at least one field.*/, 'Keep at least one field, or remove them all with “Remove it”.'],
  [
    /^Expected names from "fields"\./,
    'This field tells the rows apart, so it must stay. “Pick from a page” can take it out.',
  ],
];

const refusal = (problems: NonNullable<Done['problems']>, outcome: string): Done => ({
  message: `${outcome} ${problems.length > 1 ? `There are ${counted(problems.length, 'problem')}.` : problems[0]!.message}`,
  problems,
});

/** Answers a job's problems with the fields that they belong beside. */
export async function withProblems(groups: () => Group[], outcome: string, action: () => Promise<Done>): Promise<Done> {
  try {
    return await action();
  } catch (error) {
    const problems: Problem[] | undefined =
      error instanceof BadJob
        ? error.problems
        : error instanceof NameTaken
          ? [{ path: ['name'], message: error.message }]
          : undefined;
    if (!problems) throw error;
    const placed = problems.map((problem) => {
      const path = /^There is nowhere/.test(problem.message) ? ['seeds'] : problem.path;
      const field = fieldFor(groups(), { ...problem, path });
      const message = inPageWords(
        FORM_WORDS.reduce((text, [phrase, words]) => text.replace(phrase, words), problem.message),
      );
      return {
        field: field?.name,
        message: field || path.length === 0 ? message : `In the YAML, ${path.join('.')}: ${message}`,
      };
    });
    const unplaced = placed.flatMap(({ field, message }) => (field || placed.length === 1 ? [] : message));
    const { message } = refusal(placed, outcome);
    return { message: [message, ...unplaced].join('\n'), problems: placed };
  }
}

/** Refuses what is no web address as a problem of the field `url`. */
export function urlIn(form: Form): string {
  try {
    return seedUrlOf(form.url?.trim() ?? '', '');
  } catch (error) {
    if (codeOf(error) !== 'USAGE') throw error;
    throw badJob('The job', [{ path: ['url'], message: messageOf(error).trim() }]);
  }
}

function crawl(engine: Engine, form: Form): Promise<Done> {
  const written: Written = {};
  const groups = startGroups(written, !runsInProcess(engine.backend));
  return withProblems(
    () => [{ fields: [urlField()] }, ...groups],
    'Nothing was started.',
    async () => {
      const url = urlIn(form);
      written.seeds = [url];
      applyForm(groups, form);
      return starting(await startWrittenJob(engine, written, new URL(url).hostname));
    },
  );
}

function testText(tests: SinkTest[]): string {
  const lines = tests.flatMap(({ sink, result, error }) =>
    result === 'skipped'
      ? []
      : result === 'sent'
        ? `A test alert was sent to ${sink}.`
        : `The test alert to ${sink} failed: ${error}`,
  );
  return lines.join('\n') || 'The job has no alert to test. Choose where to send one first.';
}

async function saveYaml(engine: Engine, form: Form): Promise<Done> {
  const entry = await namedJob(engine.backend, form);
  try {
    await saveSettings(engine, entry, form.version ?? '', form.yaml ?? '');
    return { message: 'Saved.', path: `${settingsPath(entry.name)}?as=yaml`, reloads: true };
  } catch (error) {
    if (!(error instanceof BadJob)) throw error;
    const problems = error.problems.map(({ line, path, message }) => {
      const place = [line && `Line ${line}`, path.filter((step) => typeof step === 'string').join('.')].filter(Boolean);
      return { field: 'yaml', line, message: [...(place.length > 0 ? [place.join(', ')] : []), message].join(': ') };
    });
    return refusal(problems, 'Nothing was saved.');
  }
}

async function settings(engine: Engine, form: Form): Promise<Done> {
  if (form.as === 'yaml') return saveYaml(engine, form);
  const entry = await namedJob(engine.backend, form);
  let groups: Group[] = [];
  function edit(written: Written): void {
    groups = sectionsOf(written, !runsInProcess(engine.backend)).flatMap((section) => section.groups);
    applyForm(groups, form);
  }
  const saved = await withProblems(
    () => groups,
    'Nothing was saved.',
    async () => {
      await saveSettings(engine, entry, form.version ?? '', edit);
      return { message: 'Saved.', path: settingsPath(entry.name), reloads: true };
    },
  );
  if (saved.problems || !form.then) return saved;
  // The settings are saved by now, so the page is loaded anew whatever comes of the rest.
  try {
    if (form.then === 'go-on') {
      const { run } = await goOnPastLimit(engine, entry);
      return { message: `Saved. Run ${run} goes on.`, path: runPath(entry.name) };
    }
    const tests = await testAlerts(engine, entry);
    return { ...saved, message: `Saved. ${testText(tests)}`, isBad: tests.some(({ result }) => result === 'failed') };
  } catch (error) {
    const why = error instanceof BadJob ? `The limit is too low. ${error.problems[0]!.message}` : messageOf(error);
    return { ...saved, message: `Saved. ${inPageWords(why)}`, isBad: true };
  }
}

async function remove(engine: Engine, form: Form): Promise<Done> {
  const entry = await namedJob(engine.backend, form);
  const aside = await removeJob(engine, entry);
  const rest = aside
    ? ` Its file is now ${aside}.`
    : runsInProcess(engine.backend)
      ? ''
      : ' If it was deployed with a schedule, that makes it anew until you deploy without it.';
  return { message: `Deleted ${entry.name}.${rest}`, path: '/' };
}

export const SETTINGS_CONTROLS = { crawl, settings, 'remove-seeds': removeChosenSeeds, delete: remove };
