/** The seeds that a job has beside those of its settings. */
import type { Backend } from '../../backends/ports.ts';
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import { removeSeeds } from '../../controller/jobs/seeds.ts';
import { GossamerError } from '../../errors.ts';
import type { Engine } from '../../operations/settings/index.ts';
import { readSettings, seedsOf } from '../../seeds/settings.ts';
import { counted } from '../../wording.ts';
import { readableUrl, section } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { type Done, namedJob, seedUrlsIn } from '../server/controls.ts';
import { naming } from '../views/forms.ts';
import { settingsPath } from '../views/paths.ts';
import type { Form } from './field.ts';
import { fieldMarkup } from './inputs.ts';

const MOST_SHOWN = 100;

export async function addedSeedsSection(backend: Backend, { id, name }: JobEntry): Promise<Content> {
  const urls: string[] = [];
  for await (const seed of seedsOf(backend.blobs, id, await readSettings(backend, id), { mayBeMissing: true }))
    if (!seed.defined && !seed.removed && urls.push(seed.url) > MOST_SHOWN) break;
  if (urls.length === 0) return false;
  const boxes = urls
    .slice(0, MOST_SHOWN)
    .map(
      (url, at) =>
        markup`<li><label class="check"><input type="checkbox" name="seed-${at}" value="${url}">${readableUrl(url)}</label></li>`,
    );
  const others =
    urls.length > MOST_SHOWN &&
    fieldMarkup({
      name: 'urls',
      label: 'Others to remove',
      hint: `Only the first ${MOST_SHOWN} are listed. Give any others one a line.`,
      input: 'lines',
      value: '',
      path: [],
      write() {},
    });
  return section(
    'added-seeds',
    'Added seeds',
    'The crawl starts from these too',
    markup`<form id="added-seeds-form" class="control once" method="post" action="/do/remove-seeds">${naming({ name, job: id })}<ul class="lines">${boxes}</ul>${others}<p class="after"><button>Remove the chosen seeds</button></p></form>`,
  );
}

export async function removeChosenSeeds({ backend }: Engine, form: Form): Promise<Done> {
  const ticked = Object.entries(form).flatMap(([field, url]) => (field.startsWith('seed-') && url) || []);
  const urls = [...ticked, ...seedUrlsIn(form.urls)];
  if (urls.length === 0) throw new GossamerError('USAGE', 'Tick the seeds to remove first.');
  const { id, name } = await namedJob(backend, form);
  const { removed } = await removeSeeds(backend, id, urls);
  return { message: `Removed ${counted(removed, 'seed')}.`, path: settingsPath(name), reloads: true };
}
