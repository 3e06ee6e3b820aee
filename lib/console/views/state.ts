/** How a run stands, in a few words that never look better than it is. */
import { isAbandoned, type RunStatus } from '../../report/status/run-status.ts';
import { counted, figure } from '../../wording.ts';
import { badge, type Tone } from '../html/elements.ts';
import { type Html, markup } from '../html/markup.ts';

function ending({ exit, failure, counts, warnings, gaps }: RunStatus): [Tone, string] {
  if (failure) return ['bad', 'Failed'];
  const isTroubled =
    counts.failed > 0 || warnings.length > 0 || gaps !== undefined || counts.disregarded > counts.succeeded;
  if (exit !== 'FINISHED') return ['warn', `Finished: ${exit!.toLowerCase().split('_').slice(1).join(' ')}`];
  if (counts.failed > counts.succeeded) return ['bad', 'Mostly failed'];
  return isTroubled ? ['warn', 'Finished with warnings'] : ['good', 'Finished'];
}

/** A state that needs a process is marked, so that the page can take it back when the server falls silent. */
export function stateBadge(status: RunStatus, isSilent = false): Html {
  const { state } = status;
  if (state === 'FINISHED') return badge(...ending(status));
  if (isAbandoned(status)) return badge('warn', 'Not running');
  if (isSilent) return badge('warn', 'Not responding');
  return markup`<span class="badge ${state === 'PAUSED' ? 'warn' : 'calm'}" data-live>${state[0]}${state.slice(1).toLowerCase()}</span>`;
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
