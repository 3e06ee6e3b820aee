/** How the browser is started. */
import { isOnLambda } from './lambda.ts';

/** Interception misses WebSockets, WebRTC, preconnects and the browser's own calls, so it must be unable to connect. */
const noNetwork = (proxyPort: number): string[] => [
  `--proxy-server=http://127.0.0.1:${proxyPort}`,
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  // The headless shell knows only this spelling, and the full browser only the one above.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];

const QUIET = [
  '--disable-background-networking',
  '--disable-breakpad',
  '--disable-client-side-phishing-detection',
  '--disable-component-extensions-with-background-pages',
  '--disable-component-update',
  '--disable-crash-reporter',
  '--disable-default-apps',
  '--disable-domain-reliability',
  '--disable-extensions',
  '--disable-field-trial-config',
  '--disable-sync',
  '--metrics-recording-only',
  '--mute-audio',
  '--no-default-browser-check',
  '--no-first-run',
  '--no-pings',
  '--password-store=basic',
  '--use-mock-keychain',
];

/** Every tab runs at full speed, though nobody looks at it. */
const UNTHROTTLED = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-hang-monitor',
  '--disable-renderer-backgrounding',
];

/** On Windows the browser would start itself anew, without our pipes: when it is elevated, and Edge at other times too. */
const NO_RELAUNCH = ['--do-not-de-elevate', '--edge-skip-compat-layer-relaunch'];

const DISABLED_FEATURES = [
  // With these off, a tab keeps one process for all its pages and frames, and one session sees every request.
  'BackForwardCache',
  'IsolateOrigins',
  'IsolateSandboxedIframes',
  'OriginKeyedProcessesByDefault',
  'ProactivelySwapBrowsingInstance',
  'RenderDocument',
  'SpareRendererForSitePerProcess',
  // A module would be compiled on another thread, while its page seems to be waiting for nothing.
  'ScriptStreaming',
  // These would change a URL, or judge its address, before our fetcher could.
  'HttpsUpgrades',
  'HttpsFirstBalancedModeAutoEnable',
  'LocalNetworkAccessChecks',
  'Prerender2',
  // An elevated browser would start itself anew. Releases differ in whether this or the flag stops that.
  'AutoDeElevate',
  // These serve a person at a window, and cost CPU at every page.
  'AutofillServerCommunication',
  'DialMediaRouteProvider',
  'MediaRouter',
  'OptimizationHints',
  'PaintHolding',
  'Translate',
  'WebRtcHideLocalIpsWithMdns',
  'InitialWebUI',
  'PreloadTopChromeWebUI',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
  'WebUIReloadButton',
];

const LARGEST_HEAP_MEGABYTES = 512;

export function browserFlags(profile: string, proxyPort: number): string[] {
  const isLambda = isOnLambda();
  return [
    '--headless',
    '--remote-debugging-pipe',
    '--no-startup-window',
    `--user-data-dir=${profile}`,
    ...noNetwork(proxyPort),
    ...QUIET,
    ...UNTHROTTLED,
    ...NO_RELAUNCH,
    `--disable-features=${DISABLED_FEATURES.join()}`,
    '--disable-site-isolation-trials',
    '--block-new-web-contents',
    '--deny-permission-prompts',
    '--disable-dev-shm-usage',
    '--disable-gpu',
    '--disable-smooth-scrolling',
    '--hide-scrollbars',
    `--js-flags=--max-old-space-size=${LARGEST_HEAP_MEGABYTES}`,
    // The sandbox refuses to run as root, and Lambda lacks the namespaces that it needs.
    ...(isLambda || process.getuid?.() === 0 ? ['--no-sandbox', '--no-zygote'] : []),
    // Lambda forbids a system call with which the browser starts its other processes.
    ...(isLambda ? ['--single-process', '--in-process-gpu'] : []),
  ];
}
