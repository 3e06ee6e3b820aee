/** What the crawler does with a page before reading it: the job's steps, then scrolling and clicking for more. */
import type { RenderSettings, Step } from '../../job/render.ts';
import { anyOf } from '../../pipeline/matching.ts';
import { consentSelectors } from '../consent.ts';
import type { Load } from './load.ts';
import { type FrameState, PATIENCE, settle } from './settle.ts';

/** How often a list may grow by scrolling, and how often each selector of `render.click` is pressed. */
const MOST_ROUNDS = 100;
const MOST_SCREENS = 1000;
/** The rest of a page's time is kept for the last round, and for reading it. */
const LATEST_START = 2 / 3;
const SKIPPED_AHEAD = 3500;
const MOST_SKIPS = 3;
const LOOK_AGAIN = 50;

/**
 * A countdown looks like a clock until it ends, so a settled page's timers are run ahead, and again if that brought more.
 * Polls are not hurried, since their server needs the time.
 */
async function skipAhead(load: Load, settled: FrameState): Promise<FrameState> {
  const { traffic } = load;
  let state = settled;
  for (let skips = 0; skips < MOST_SKIPS; skips++) {
    if (state.nextRepeat === Infinity || traffic.activity.hasPolls() || traffic.location) break;
    const { size } = load;
    await load.call('skipAhead', SKIPPED_AHEAD);
    state = await settle(load, 0);
    if (load.size === size) break;
  }
  return state;
}

async function takeStep(load: Load, step: Step): Promise<void> {
  const { traffic } = load;
  traffic.phase = 'acting';
  const result = await ('click' in step
    ? load.call('click', step.click)
    : load.call('fill', 'fill' in step ? step.fill : step.select, step.with));
  if (result === 'absent' || result === 'no-option')
    traffic.notes.add(result === 'absent' ? 'step-skipped' : 'step-failed');
  else await settle(load, PATIENCE.action, true);
  traffic.phase = 'exploring';
}

async function waitFor(load: Load, selector: string): Promise<void> {
  while (!(await load.call('has', selector))) {
    if (load.elapsed() > LATEST_START) return void load.traffic.notes.add('wait-timeout');
    await load.race(load.traffic.activity.change(LOOK_AGAIN));
  }
  await settle(load, PATIENCE.action);
}

/** Returns false if it stopped at a bound, with more to come. */
async function scroll(load: Load): Promise<boolean> {
  let size = 0;
  for (
    let screens = 0, rounds = 0;
    screens < MOST_SCREENS && rounds < MOST_ROUNDS && load.elapsed() < LATEST_START;
    screens++
  ) {
    const result = await load.call('scroll', load.size > size);
    size = load.size;
    if (result === undefined || result === 'none') return true;
    const state = await settle(load, result === 'end' ? PATIENCE.action : PATIENCE.scrolling, true);
    rounds += Number(result === 'end' || (result === 'marker' && load.size > size));
    if (result === 'end' && load.size === size) await skipAhead(load, state);
  }
  return false;
}

/** Returns whether that added to the page, or `undefined` if no match is left to press. */
async function pressOnce(load: Load, selector: string, wasFruitful: boolean): Promise<boolean | undefined> {
  const { traffic, size, documents } = load;
  const chosen = await load.call('chooseControl', selector, wasFruitful);
  if (!chosen) return undefined;
  traffic.phase = chosen.postback ? 'posting-back' : 'pressing';
  await load.call('press');
  await settle(load, PATIENCE.action, true);
  traffic.phase = 'exploring';
  if (load.documents !== documents) return (await load.call('afterPress', selector, chosen.postback)) === true;
  return (await load.call('afterPress', selector)) === true || load.size > size;
}

/** Presses each match for as long as that brings more. Returns whether any did. */
async function press(load: Load, selector: string): Promise<boolean> {
  let hasAdded = false;
  for (let rounds = 0, wasFruitful = true; rounds < MOST_ROUNDS && load.elapsed() < LATEST_START; rounds++) {
    const isFruitful = await pressOnce(load, selector, wasFruitful);
    if (isFruitful === undefined) return hasAdded;
    wasFruitful = isFruitful;
    hasAdded ||= isFruitful;
  }
  load.traffic.notes.add('click-limit');
  return hasAdded;
}

async function hideBanners(load: Load, state: FrameState): Promise<FrameState> {
  if (!state.mayHaveBanner || !(await load.call('hideBanners', await consentSelectors()))) return state;
  load.traffic.notes.add('consent-hidden');
  return settle(load, 0);
}

export async function explore(load: Load, settings: RenderSettings, wantsImages: boolean): Promise<void> {
  const { traffic } = load;
  let state = await skipAhead(load, await settle(load, PATIENCE.loading));
  if (traffic.location) return;
  traffic.phase = 'exploring';
  if (anyOf(settings.match)(load.url)) {
    for (const step of settings.steps) await takeStep(load, step);
    if (settings.waitFor) await waitFor(load, settings.waitFor);
    if (settings.steps.length > 0 || settings.waitFor) state = await settle(load, 0);
  }
  state = await hideBanners(load, state);
  const { size } = load;
  // Pictures that load lazily notice a scroll without any script.
  const scrollOn = async (): Promise<void> => {
    if ((state.mayScroll || wantsImages) && !(await scroll(load))) traffic.notes.add('scroll-limit');
  };
  await scrollOn();
  for (const selector of settings.click) {
    if (await press(load, selector)) await scrollOn();
  }
  if (load.size > size) await hideBanners(load, await settle(load, 0));
}
