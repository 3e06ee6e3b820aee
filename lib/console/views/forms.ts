/** The controls, as forms. Each names the run that its page shows, so that it cannot act on a later one. */
import { isEnding } from '../../controller/lifecycle/requests.ts';
import type { Run } from '../../run/run.ts';
import { figure } from '../../wording.ts';
import { idOf } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import type { ServedContext } from './context.ts';
import { settingsPath } from './paths.ts';
import { isLeft } from './state.ts';

type Target = Pick<Run, 'name' | 'job'> & { run?: number };

export const naming = ({ name, job, run }: Target): Html =>
  markup`<input type="hidden" name="job" value="${name}"><input type="hidden" name="id" value="${job}"><input type="hidden" name="run" value="${run}">`;

/** Buttons that take one another's place share a `slot`, so the focus stays as Pause becomes Resume. */
function button(target: Target, slot: string, action: string, label: string, question?: string): Html {
  const id = idOf(slot, target.name);
  return markup`<form id="${id}" class="control once" method="post" action="/do/${action}"${question && markup` data-confirm="${question}"`}>${naming(target)}<button id="${id}-button">${label}</button></form>`;
}

export const runNowButton = (target: Target): Html => button(target, 'main', 'run', 'Run now');

export const settingsLink = ({ name }: Target): Html =>
  markup`<a id="settings-link" class="button" href="${settingsPath(name)}">Settings</a>`;

const field = (label: string, input: Html): Html => markup`<label><span>${label}</span>${input}</label>`;

export function runButtons({ run, status, served }: ServedContext): Content {
  if (run.run !== served.latestRun) return markup`<div class="actions">${settingsLink(run)}</div>`;
  const isFinished = run.state === 'FINISHED';
  const mayResume = isLeft(status) || run.asked === 'pause';
  const question = `Stop run ${run.run} for good? What it has fetched is kept.`;
  return markup`<div class="actions">${[
    isFinished && runNowButton(run),
    !isEnding(run) && (mayResume ? button(run, 'main', 'resume', 'Resume') : button(run, 'main', 'pause', 'Pause')),
    (!isEnding(run) || isLeft(status)) && button(run, 'stop', 'stop', 'Stop', question),
    status.counts.failed > 0 && (isFinished || !isEnding(run)) && button(run, 'retry', 'retry', 'Retry failures'),
    settingsLink(run),
  ]}</div>`;
}

const form = (target: Target, action: string, label: string, input: Html, verb: string): Html =>
  markup`<form id="${action}-form" class="field control" method="post" action="/do/${action}">${naming(target)}${field(label, input)}<button>${verb}</button></form>`;

export const seedsForm = (target: Target): Html =>
  form(
    target,
    'seeds',
    'Seeds, one URL a line',
    markup`<textarea id="seeds-field" name="urls" rows="1" required></textarea>`,
    'Add seeds',
  );

export function moreControls({ run }: ServedContext): Html {
  const hasWorkers = !isEnding(run);
  return markup`<details id="more"><summary>Add seeds${hasWorkers && ' or set workers'}</summary><div class="forms">${[
    seedsForm(run),
    hasWorkers &&
      form(
        run,
        'workers',
        `Workers, now ${figure(run.workers)}`,
        markup`<input id="workers-field" name="workers" type="number" min="0" required>`,
        'Set workers',
      ),
  ]}</div></details>`;
}
