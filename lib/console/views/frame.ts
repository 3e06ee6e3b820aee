/** What every view of a run has at its top: its name and state, its controls, and what is wrong with it. */
import { formatDuration } from '../../job/units.ts';
import { gapLines } from '../../report/check/causes.ts';
import { diagnose, type Finding, holdupOf } from '../../report/status/diagnosis.ts';
import { isLimit } from '../../run/limits.ts';
import { counted, figure, hostName, minuteOf } from '../../wording.ts';
import { countRecords, strugglingHosts } from '../../query/catalog/queries.ts';
import { choices, note, readableHosts, type Tone } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import { type Context, type ServedContext, viewPath, worded } from './context.ts';
import { codeText } from './crawl.ts';
import { moreControls, runButtons } from './forms.ts';
import { runPath, settingsPath } from './paths.ts';
import { holdupBadge, holdupText, isLeft, runWarningsOf, stateBadge } from './state.ts';

export const TABS = {
  '': 'Overview',
  pages: 'Pages',
  records: 'Records',
  prices: 'Prices',
  changes: 'Changes',
  failures: 'Failures',
  frontier: 'Frontier',
  runs: 'Runs',
  downloads: 'Downloads',
};

const NEARLY_ALL = 0.9;

const FINDING_TONES: Record<string, Tone> = {
  silent: 'bad',
  crashes: 'bad',
  faults: 'bad',
  blocked: 'warn',
  errors: 'warn',
  unreachable: 'warn',
  'no-workers': 'warn',
};

const tabs = ({ served, query }: ServedContext): Html =>
  choices(
    'tabs',
    'Views',
    Object.entries(TABS).map(([view, label]) => ({
      label,
      href: viewPath(served, view, { q: query }),
      isCurrent: view === served.view,
    })),
  );

function header(context: Context, state: Html): Html {
  const { backend, status, served } = context;
  const { job, run, startedAt, seconds } = status;
  const live = served && { ...context, served };
  const place = served
    ? served.latestRun > run && markup` · <a href="${runPath(job)}">the latest is run ${served.latestRun}</a>`
    : ` · as of ${minuteOf(backend.clock.now())}`;
  return markup`<header id="top"><div class="title"><h1>${job}</h1>${state}${live && runButtons(live)}</div>
<p class="soft">Run ${run} · started ${minuteOf(startedAt)} · ${formatDuration(seconds * 1000)}${place}</p>
${live && [moreControls(live), tabs(live)]}</header>`;
}

function oldRecordsNote({ catalog, run }: Context): Content {
  const old = countRecords(catalog, run.startedAt);
  const text = `${counted(old, 'record was', 'records were')} not seen in this run. The last known values are shown, with their date.`;
  return old > 0 && note('warn', text);
}

function findingNotes(context: Context, findings: Finding[], heldUp: string[] = []): Content {
  // A host that cannot be reached is among the failures of a finished run, with the same reason.
  const failing = findings.find(({ cause }) => cause === 'failures')?.hosts ?? [];
  const isRepeat = ({ cause, hosts }: Finding): boolean =>
    (cause === 'unreachable' && hosts.every((host) => failing.includes(host))) ||
    (['errors', 'blocked'].includes(cause) && hosts.every((host) => heldUp.includes(host)));
  return [
    strugglingHosts(context.catalog).map(({ host, code, count, requests }) =>
      note(
        'warn',
        `${figure(count)} of ${counted(requests, 'request')} to ${readableHosts(hostName(host))} ended in “${codeText(code)}”.`,
      ),
    ),
    findings
      .filter((finding) => !isRepeat(finding))
      .map(({ cause, text }) => note(FINDING_TONES[cause] ?? 'quiet', worded(context, text))),
  ];
}

export async function runFrame(context: Context): Promise<Content> {
  const { backend, run, status, catalog, isWhole, served, query } = context;
  const isOverview = !served?.view && !query;
  const findings = isOverview || run.state !== 'FINISHED' ? await diagnose(backend, run, status.counts) : [];
  const isSilent = findings.some(({ cause }) => cause === 'silent');
  const holdup = status.attended && !isSilent ? await holdupOf(backend, run) : undefined;
  const shortfalls = runWarningsOf(status).join(' ');
  // The tables of a fast crawl are always a few commits behind, and a note that came and went would move the page.
  const isUsualLag = run.state === 'RUNNING' && catalog.share > NEARLY_ALL;
  const notes = [
    !isWhole &&
      !isUsualLag &&
      note(
        'calm',
        `The run is still being read. The tables hold ${Math.min(99, Math.floor(100 * catalog.share))}% of it so far.`,
      ),
    isLeft(status) &&
      note('warn', `No process is running it. ${served ? 'Resume' : `"gossamer crawl ${run.name}"`} goes on with it.`),
    holdup && note('warn', worded(context, holdupText(holdup))),
    status.reason && note('bad', worded(context, status.reason)),
    served?.latestRun === run.run &&
      run.state === 'FINISHED' &&
      isLimit(run.exit) &&
      note('calm', markup`A limit ended this run. <a href="${settingsPath(run.name)}#limits">Raise it and go on</a>.`),
    shortfalls && note(status.counts.failed > status.counts.succeeded ? 'bad' : 'warn', shortfalls),
    status.warnings.map((warning) => note('warn', worded(context, warning))),
    gapLines(status.gaps).map((line) => note('warn', worded(context, line))),
    ['', 'records', 'prices', 'changes'].includes(served?.view ?? '') && oldRecordsNote(context),
    isOverview && findingNotes(context, findings, holdup?.hosts),
  ];
  const state = holdup ? holdupBadge(holdup) : stateBadge(status, isSilent);
  return [header(context, state), markup`<ul id="notes">${notes}</ul>`];
}
