/** Browser tests need Chromium: on the PATH, or named by GOSSAMER_BROWSER. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, it } from 'vitest';

const ABSENT = 'there is no browser. Install chromium, or set GOSSAMER_BROWSER to its path.';

const UNUSED_FEATURES = [
  // Each window would start further processes, to draw its toolbar or in reserve.
  'InitialWebUI',
  'PreloadTopChromeWebUI',
  'SpareRendererForSitePerProcess',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
  // The flag replaces Playwright's own, which has these. Most would reach for the network.
  'AimEnabled',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
];

const FLAGS = ['--disable-gpu', '--disable-quic', `--disable-features=${UNUSED_FEATURES.join()}`];

/** The headless shell does the same work with less CPU. */
const onPath = ['chromium-headless-shell', 'chromium'].flatMap((command) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, command)),
);

/** Where Chromium is, if there is one. */
export const chromiumPath = (process.env.GOSSAMER_BROWSER ? [process.env.GOSSAMER_BROWSER] : onPath).find(existsSync);

/** `it`, for a test that needs a browser. Without one it is skipped and says so, except under `.ci/run`, where it fails. */
export function itWithBrowser(name, test) {
  if (chromiumPath) return it(name, test);
  if (process.env.GOSSAMER_REQUIRE_BROWSER) return it(name, () => Promise.reject(new Error(`Cannot run: ${ABSENT}`)));
  console.warn(`Skipped "${name}": ${ABSENT}`);
  return it.skip(name, test);
}

/** Returns a function that gives the suite's one browser, which starts at the first call. */
export function useBrowser() {
  let launching;
  afterAll(async () => (await launching)?.close());
  const launch = async () => {
    const { chromium } = await import('playwright-core');
    return chromium.launch({ executablePath: chromiumPath, args: FLAGS });
  };
  return () => (launching ??= launch());
}
