/** The engine's messages name commands, flags and job keys. A served page has controls and labels in their place. */
import { jobJsonSchema } from '../../job/json-schema.ts';
import { minuteOf } from '../../wording.ts';
import { readableHosts, readableUrl } from '../html/elements.ts';

/** What the forms call a job's keys. */
export const LABELS = {
  name: 'Job name',
  seeds: 'URLs to start from',
  contact: 'Contact for site owners',
  schedule: 'Schedule',
  timezone: 'Time zone',
  enabled: 'The schedule is on',
  keepRuns: 'Runs to keep',
  'scope.mode': 'How far to go',
  'scope.maxHops': 'Most links from a seed',
  'scope.include': 'Also fetch',
  'scope.exclude': 'Never fetch',
  'scope.sitemaps': 'Read sitemaps',
  'scope.embeds': 'Store images and styles',
  'scope.checkLinks': 'Check links to other hosts',
  'limits.pages': 'Most pages',
  'limits.bytes': 'Most megabytes',
  'limits.time': 'Most minutes',
  'limits.cost': 'Most dollars',
  'politeness.delay': 'Delay between requests',
  'render.when': 'Use a browser',
  'render.waitFor': 'Wait for',
  'render.click': 'Buttons to press',
  'render.screenshot': 'Store a screenshot of each page',
  'login.url': 'Login page',
  'login.fields': 'What to fill in',
  'login.loggedIn': 'What only members see',
  'changes.ignore': 'Ignore changes in',
} as const;

const FLAG_KEYS: Record<string, string> = {
  delay: 'politeness.delay',
  contact: 'contact',
  embeds: 'scope.embeds',
  render: 'render.when',
  nofollow: 'scope.nofollow',
  'max-hops': 'scope.maxHops',
  'max-pages': 'limits.pages',
  'max-bytes': 'limits.bytes',
  'max-time': 'limits.time',
  'max-cost': 'limits.cost',
  'allow-private': 'scope.allowPrivate',
};

/** A key that no form has is set in the YAML, under its own name. */
const setting = (key: string, value = ''): string =>
  key in LABELS ? `“${LABELS[key as keyof typeof LABELS]}” in Settings` : `“${key}${value}” in the Settings’ YAML`;

const SECTIONS = 'scope|limits|politeness|render|login|fetch|changes';

/** Whole phrases come first, and then any flag or key that is left. */
const PHRASES: [RegExp, string | ((whole: string, ...groups: string[]) => string)][] = [
  [/"gossamer frontier retry"/g, '“Retry failures”'],
  [/"gossamer workers"/g, '“Set workers”'],
  [/"frontier add"/g, '“Add seeds”'],
  [/"gossamer crawl \S+" starts the next/g, '“Run now” starts the next'],
  [/, or with a higher --max-\w+ goes on with this one/g, ', and a higher limit in Settings goes on with this one'],
  [/Start it with "gossamer crawl \S+"/g, 'Press “Run now”'],
  [/(End it first|end it) with "gossamer stop \S+ --wait"/g, '$1 with “Stop”'],
  [/"gossamer resume[^"]*"/g, '“Resume”'],
  [/"gossamer runs \S+" lists/g, 'The Runs tab lists'],
  [/ or "gossamer deliver \S+" sends/g, ' sends'],
  [/Mend its URL, or try it again with "gossamer deliver"/g, 'Mend its address in Settings'],
  [/drop it with ("gossamer deliver \S+ )--discard"/g, 'drop it in a terminal, with $1--discard"'],
  [
    / "gossamer (?:seeds list \S+" shows what is left|checkpoint" has no limit|log" and "gossamer report" still give them)\./g,
    '',
  ],
  [/Crawl it with --max-cost above/g, `Raise ${setting('limits.cost')} above`],
  [/"login", "fetch.auth" or unexpired "fetch.cookies",/g, 'a “Login” in Settings,'],
  [/name the text with "content"\. An article's "problem" says more/g, 'pick the text with “Pick from a page” there'],
  [/Check the selectors\./g, '“Pick from a page” in Settings shows what the page gives now.'],
  [/ "gossamer seeds list \S+" shows them\./g, ''],
  [/"gossamer jobs" lists/g, 'The first page lists'],
  [/"gossamer report \S+ hosts" has/g, 'The table of hosts has'],
  [/"gossamer check[^"]*"/g, 'The Failures tab'],
  [
    /"gossamer extract" tries the extractors on a saved page/g,
    '“Pick from a page” in Settings shows what a page gives',
  ],
  [/Watch it with "gossamer status \S+", or end/g, 'End'],
  [/"gossamer serve" was ended\. The next one goes on/g, 'The console was ended. At its next start it goes on'],
  [/, or add --new-run to start again/g, ', or press “Run now” to start again'],
  [/,? or (?:add )?--nofollow none/g, ''],
  [/(?:Add|Crawl with) --render auto/g, `Set ${setting('render.when')} to “Where a page needs it”`],
  [/Add --embeds/g, `Tick ${setting('scope.embeds')}`],
  [/ The crawl log marks them render-incomplete\./g, ''],
  [/^(Notes: .*)/gm, (line) => line.replaceAll('-', ' ')],
  [/^It was refused \(-\d+\)/gm, 'It was refused'],
  [/^(It (?:failed|was disregarded):) -\d+/gm, '$1'],
  [/^The path from the seed \([A-Z]+\)/gm, 'The path from the seed'],
  [/\bpagesPerHost\b(?<!\.pagesPerHost)/g, 'politeness.pagesPerHost'],
  [/(?<=\s)--([a-z-]+)/g, (whole, flag) => (FLAG_KEYS[flag] ? setting(FLAG_KEYS[flag]) : whole)],
  [
    new RegExp(
      `"((?:${SECTIONS})\\.[a-z]\\w+)(: \\w+)?"|(?<=[\\s(])((?:${SECTIONS})\\.[a-z]\\w+)(: \\w+(?=\\)))?(?![\\w/-]|\\.\\w)`,
      'g',
    ),
    (whole, quoted, value, bare, bareValue) =>
      quoted || isJobKey(bare) ? setting(quoted ?? bare, value ?? bareValue) : whole,
  ],
  [/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g, (time) => (Date.parse(time) ? minuteOf(time) : time)],
  [/https?:\/\/\S+/g, readableUrl],
  [/(?<=^|\s)[\w.-]*xn--[\w.-]+/g, readableHosts],
];

let sections: Record<string, unknown> | undefined;

/** `login.example` is a host. */
function isJobKey(key: string): boolean {
  const [section, name] = key.split('.') as [string, string];
  sections ??= jobJsonSchema().properties!;
  return JSON.stringify(sections[section]).includes(`"${name}":`);
}

export const inPageWords = (text: string): string =>
  PHRASES.reduce((rest, [phrase, words]) => rest.replace(phrase, words as string), text);
