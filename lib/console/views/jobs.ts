/** The list of jobs. */
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { type JobEntry, listJobs } from '../../controller/jobs/jobs.ts';
import { dueAt } from '../../controller/local/schedules.ts';
import type { Service } from '../../controller/local/service.ts';
import { nextFiring, parseSchedule } from '../../job/schedule.ts';
import { holdupOf } from '../../report/status/diagnosis.ts';
import { readRunStatus } from '../../report/status/run-status.ts';
import { silenceOf } from '../../report/status/silence.ts';
import { latestRun, type Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { counted, figure, minuteOf } from '../../wording.ts';
import { bar } from '../html/charts.ts';
import type { Page } from '../html/document.ts';
import { badge, note, section, soft, subline, table, type TableRow } from '../html/elements.ts';
import { clipped, type Content, markup } from '../html/markup.ts';
import { newCrawlSection } from '../settings/start.ts';
import type { Address } from './context.ts';
import { runNowButton, seedsForm, settingsLink } from './forms.ts';
import { readPage } from './lists.ts';
import { inPageWords } from './page-words.ts';
import { runPath } from './paths.ts';
import { holdupBadge, holdupText, stateBadge } from './state.ts';

/** Without a service the job is a stack's, whose scheduler counts an interval from a time that only it knows. */
async function nextRunOf(
  backend: Backend,
  service: Service | undefined,
  entry: JobEntry,
  latest?: Run,
): Promise<Content> {
  const { job } = await readSettings(backend, entry.id);
  const now = backend.clock.now();
  const filed = service?.definitionOf(entry.name)?.job;
  const { schedule, enabled, timezone } = filed ?? job;
  if (schedule === undefined) return soft('No schedule');
  if (!enabled) return soft('Schedule disabled');
  if (service && !filed && !entry.caller)
    return [soft('Not scheduled'), subline('its file is not in the served folder')];
  const fired = latest?.firing === undefined ? undefined : Date.parse(latest.firing);
  const isInterval = parseSchedule(schedule).kind === 'interval';
  const due = (filed ? dueAt(filed, entry.createdAt, latest) : nextFiring(job, now, fired ?? entry.createdAt))!;
  return [
    `${!filed && isInterval ? 'About ' : ''}${minuteOf(Math.max(due, now))}`,
    subline(isInterval ? schedule : `${schedule} in ${timezone}`),
  ];
}

async function rowOf(backend: Backend, service: Service | undefined, entry: JobEntry): Promise<TableRow> {
  const { id, name } = entry;
  const latest = await latestRun(backend, id);
  const next = await nextRunOf(backend, service, entry, latest);
  const action = (!latest || latest.state === 'FINISHED') && runNowButton({ name, job: id, run: latest?.run });
  const link = markup`<a href="${runPath(name)}">${name}</a>`;
  if (!latest) return { key: name, cells: [link, soft('Has not run'), '', '', '', next, action] };
  const status = await readRunStatus(backend, latest);
  const isSilent = (await silenceOf(backend, latest, [])) !== undefined;
  const holdup = status.attended && !isSilent ? await holdupOf(backend, latest) : undefined;
  const trouble = holdup ? holdupText(holdup) : (status.reason ?? status.warnings[0]);
  const { succeeded, queued, future, failed, discovered } = status.counts;
  return {
    key: name,
    cells: [
      [link, subline(`Run ${latest.run} · ${minuteOf(latest.startedAt)}`)],
      [
        holdup ? holdupBadge(holdup) : stateBadge(status, isSilent),
        latest.state !== 'FINISHED' && bar('calm', 1 - (queued + future) / (discovered || 1)),
        subline(trouble && clipped(inPageWords(trouble), 240)),
      ],
      ...[succeeded, queued + future, failed].map(figure),
      next,
      action,
    ],
  };
}

export async function jobsPage(backend: Backend, address: Address, service?: Service): Promise<Page> {
  const query = address.parameters.q?.trim() ?? '';
  const entries = (await listJobs(backend)).filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
  const { rows, total, pager } = await readPage<TableRow>(address, 'jobs', async ({ limit, offset }) => ({
    rows: await Promise.all(entries.slice(offset, offset + limit).map((entry) => rowOf(backend, service, entry))),
    total: entries.length,
  }));
  const refusals = service?.refusals() ?? [];
  const heads = ['Job', 'State', '#Pages', '#Waiting', '#Failed', 'Next run', 'Start'];
  const body = [
    markup`<header id="top"><h1>Jobs</h1></header>`,
    refusals.length > 0 &&
      section(
        'refusals',
        'Job files that were refused',
        'Each is read again when it is saved',
        markup`<ul class="notes">${refusals.map((text) => note('bad', text))}</ul>`,
      ),
    (total > 0 || query !== '') &&
      section('jobs', 'Latest runs', counted(total, 'job'), [total > 0 && table('jobs', heads, rows), pager]),
    newCrawlSection(!runsInProcess(backend)),
  ];
  return { title: 'Jobs', body, search: { label: 'Search the jobs', query, path: '/' } };
}

export function unstartedJobPage({ name, id }: JobEntry): Page {
  const target = { name, job: id };
  const title = markup`<div class="title"><h1>${name}</h1>${badge('quiet', 'Has not run')}<div class="actions">${runNowButton(target)}${settingsLink(target)}</div></div>`;
  return { title: name, body: markup`<header id="top">${title}<div class="forms">${seedsForm(target)}</div></header>` };
}
