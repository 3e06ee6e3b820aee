/** How a run stands, in a few words that never look better than it is. */
import type { Holdup } from '../../report/status/diagnosis.ts';
import { isAbandoned, type RunStatus } from '../../report/status/run-status.ts';
import { counted, figure, minuteOf, someOf } from '../../wording.ts';
import { badge, type Tone } from '../html/elements.ts';
import { type Html, markup } from '../html/markup.ts';

function ending({ exit, failure, counts, warnings, gaps }: RunStatus): [Tone, string] {
  if (failure) return ['bad', 'Failed'];
  // A hop limit is there to leave pages out. The run's page still names them.
  const hasGaps = Object.keys(gaps ?? {}).some((cause) => cause !== 'hops');
  const isTroubled = counts.failed > 0 || warnings.length > 0 || hasGaps || counts.disregarded > counts.succeeded;
  if (exit === 'FINISHED_ABORTED') return ['warn', 'Stopped'];
  if (exit !== 'FINISHED')
    return ['warn', `Finished: ${exit!.toLowerCase().split('_').slice(1).join(' ').replace('document', 'page')}`];
  if (counts.failed > counts.succeeded) return ['bad', 'Mostly failed'];
  return isTroubled ? ['warn', 'Finished with warnings'] : ['good', 'Finished'];
}

/** A process takes a moment to pick up a run that has just been made. */
const TIME_TO_START = 5000;

/** Nothing is driving it, and nothing is about to. */
export const isLeft = (status: RunStatus, now = Date.now()): boolean =>
  isAbandoned(status) && !(status.state === 'NASCENT' && now - Date.parse(status.startedAt) < TIME_TO_START);

const STATE_NAMES: Partial<Record<RunStatus['state'], string>> = {
  NASCENT: 'Starting',
  PREPARING: 'Starting',
  EMPTY: 'Waiting for seeds',
};

const HOLDUPS: Record<Holdup['cause'], [name: string, one: string, many: string]> = {
  down: ['Host is down', 'is down', 'are down'],
  blocked: ['Blocked', 'seems to block the crawl', 'seem to block the crawl'],
  'asked-to-wait': ['Asked to wait', 'asks the crawl to wait', 'ask the crawl to wait'],
};

/** A state that needs a process is marked, so that the page can take it back when the server falls silent. */
const liveBadge = (tone: Tone, text: string): Html => markup`<span class="badge ${tone}" data-live>${text}</span>`;

export function stateBadge(status: RunStatus, isSilent = false): Html {
  const { state } = status;
  if (state === 'FINISHED') return badge(...ending(status));
  if (isLeft(status)) return badge('warn', 'Not running');
  if (isSilent) return badge('warn', 'Not responding');
  return liveBadge(state === 'PAUSED' ? 'warn' : 'calm', STATE_NAMES[state] ?? state[0] + state.slice(1).toLowerCase());
}

export const holdupBadge = ({ cause }: Holdup): Html => liveBadge('warn', HOLDUPS[cause][0]);

export function holdupText({ cause, hosts, reason, nextTry }: Holdup): string {
  const next = nextTry ? `The next try is at ${minuteOf(nextTry)}.` : 'It is being tried again now.';
  return `${someOf(hosts)} ${HOLDUPS[cause][hosts.length > 1 ? 2 : 1]}${reason ? ` (${reason})` : ''}. ${next}`;
}

/** What the counts say against a run, in sentences. */
export function runWarningsOf({ state, counts: { succeeded, failed, disregarded } }: RunStatus): string[] {
  const settled = counted(succeeded + failed + disregarded, 'URL');
  return [
    ...(failed > 0 ? [`${figure(failed)} of ${settled} failed.`] : []),
    ...(disregarded > succeeded
      ? [`${figure(disregarded)} of ${settled} were skipped, by robots.txt or a rule of the job.`]
      : []),
    ...(state === 'FINISHED' && succeeded === 0 ? ['No page was fetched.'] : []),
  ];
}
