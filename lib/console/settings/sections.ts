/** The fields of a job, as the forms group them. */
import { badJob, isMapping } from '../../job/problem.ts';
import type { Written } from '../../operations/settings/index.ts';
import { readableUrl } from '../html/elements.ts';
import { labelOf } from '../views/records.ts';
import { alertGroups, removal } from './alerts.ts';
import { type Field, fieldsOf, type Group, listAt, readAt, textOf, writeAt } from './field.ts';

export interface Section {
  id: string;
  title: string;
  about: string;
  groups: Group[];
}

const SCHEDULES = { hourly: '', 'every 6 hours': '', daily: '', weekly: '' };
const READY_MADE = { product: 'Extract products', article: 'Extract each page’s main text', table: 'Extract tables' };
const SELECTOR_HINT = 'A CSS selector.';

/** On a stack only a deployment can make a schedule. */
export const scheduleField = (written: Written, isStack: boolean): Field => ({
  ...fieldsOf(written).text('schedule', {
    options: SCHEDULES,
    placeholder: isStack ? 'None' : 'Only when I start it',
    hint: isStack ? 'Only a deployment can change it.' : 'Such as daily, or every 6 hours. Cron works too.',
  }),
  isFixed: isStack,
});

export const nameField = (written: Written): Field =>
  fieldsOf(written).text('name', { placeholder: 'The host’s name' });

const contactField = (written: Written): Field => fieldsOf(written).text('contact', { placeholder: 'you@example.com' });

const delayField = (written: Written): Field =>
  fieldsOf(written).time('politeness.delay', 's', {
    label: 'Delay between requests, in seconds',
    placeholder: '1, or more if the site is slow',
  });

function readyMade(written: Written, type: keyof typeof READY_MADE): Field {
  const isOwn = (entry: unknown): boolean => entry === type || (isMapping(entry) && entry.type === type);
  function write(text: string): void {
    const all = [...listAt(written, ['extract']).filter((entry) => !isOwn(entry)), ...(text ? [type] : [])];
    writeAt(written, ['extract'], all.length > 0 ? all : undefined);
  }
  const value = listAt(written, ['extract']).some(isOwn) ? 'on' : '';
  return { name: `extract.${type}`, label: READY_MADE[type], input: 'check', path: ['extract', type], value, write };
}

/** A field's selector. Emptying it takes the field out. */
function selectorFields(owner: unknown, base: Field['path'], suffix: string): Field[] {
  const rules = isMapping(owner) && isMapping(owner.fields) ? owner.fields : {};
  return Object.entries(rules).map(([name, rule], at) => ({
    name: `${base.join('.')}.field${at}`,
    label: labelOf(name) + suffix,
    input: 'text',
    placeholder: 'The row itself',
    path: [...base, 'fields', name],
    value: textOf(isMapping(rule) ? rule.selector : rule),
    write: (text) => writeAt(rules, text && isMapping(rule) ? [name, 'selector'] : [name], text || undefined),
  }));
}

function extractorGroups(written: Written): Group[] {
  const { lines, text } = fieldsOf(written);
  const own = listAt(written, ['extract']).flatMap((entry, at): Group[] => {
    const type = textOf(isMapping(entry) ? entry.type : entry);
    if (type in READY_MADE) return [];
    const { fields, finish } = removal(written, 'extract', at, 'Remove it');
    if (type !== 'selectors' || !isMapping(entry))
      return [{ title: `A ${type} extractor, which is set in the YAML`, kind: 'entry', fields, finish }];
    const selectors = [
      fieldsOf(entry, ['extract', at]).text('each', { label: 'Each row is', placeholder: 'The whole page' }),
      ...selectorFields(entry, ['extract', at], ''),
      ...selectorFields(entry.follow, ['extract', at, 'follow'], ', on the item’s page'),
    ];
    return [
      { title: 'Picked fields, by their CSS selectors', kind: 'entry', fields: [...selectors, ...fields], finish },
    ];
  });
  const hasOwnPaging = written.paginate !== undefined && readAt(written, ['paginate', 'next']) === undefined;
  return [
    { fields: (['product', 'article', 'table'] as const).map((type) => readyMade(written, type)) },
    ...own,
    {
      kind: 'entry',
      fields: [
        ...(hasOwnPaging ? [] : [text('paginate.next', { label: 'The link to the next page', hint: SELECTOR_HINT })]),
        lines('changes.ignore', { hint: 'CSS selectors, one a line.' }),
      ],
    },
  ];
}

function loginGroups(written: Written): Group[] {
  const { text } = fieldsOf(written);
  const given = readAt(written, ['login', 'fields']);
  const pairs = Object.entries(isMapping(given) ? given : {}).map(
    ([name, value]) => [name, value] as [string, unknown],
  );
  const before = JSON.stringify(pairs);
  for (let blanks = Math.max(1, 2 - pairs.length); blanks > 0; blanks--) pairs.push(['', '']);
  const fields = pairs.flatMap((pair, at): Field[] => [
    {
      name: `login.name${at}`,
      label: `Name of field ${at + 1}`,
      placeholder: ['username', 'password'][at],
      input: 'text',
      path: ['login', 'fields'],
      value: pair[0],
      write: (text) => void (pair[0] = text),
    },
    {
      name: `login.value${at}`,
      label: `What to fill in field ${at + 1}`,
      input: 'password',
      path: ['login', 'fields', pair[0] || at + 1],
      value: textOf(pair[1]),
      write: (text) => void (pair[1] = text),
    },
  ]);
  function finish(): void {
    // A value without a name takes the name that its placeholder shows.
    const named = pairs.flatMap(([name, value], at) =>
      value === '' ? [] : [[name || ['username', 'password'][at] || '', value]],
    );
    if (JSON.stringify(named) !== before)
      writeAt(written, ['login', 'fields'], named.length > 0 ? Object.fromEntries(named) : undefined);
    if (hadUrl && !readAt(written, ['login', 'url'])) delete written.login;
  }
  const hadUrl = readAt(written, ['login', 'url']) !== undefined;
  return [
    {
      fields: [
        text('login.url', { placeholder: 'No login', hint: 'The page that has the form.' }),
        text('login.loggedIn', { hint: 'A CSS selector. It may be left empty.' }),
      ],
    },
    { kind: 'pairs', fields, finish },
  ];
}

const RENDERING = { never: 'Never', auto: 'Where a page needs it', always: 'For every page' };

function renderingGroups(written: Written): Group[] {
  const { text, lines, check, select } = fieldsOf(written);
  const when = select('render.when', RENDERING, isMapping(written.render) ? 'always' : 'never');
  const countOptions = (): number =>
    ['waitFor', 'click', 'screenshot'].filter((key) => readAt(written, ['render', key])).length;
  const had = countOptions();
  function finish(): void {
    if ((readAt(written, ['render', 'when']) ?? when.value) !== 'never' || countOptions() <= had) return;
    throw badJob('The job', [
      { path: when.path, message: 'The other fields here need a browser. Choose when to use one.' },
    ]);
  }
  const waitFor = text('render.waitFor', { hint: SELECTOR_HINT });
  return [
    { fields: [when, waitFor, lines('render.click', { hint: 'CSS selectors, as of a “load more” button.' })] },
    { fields: [check('render.screenshot', false)], finish },
  ];
}

export function sectionsOf(written: Written, isStack: boolean): Section[] {
  const { text, lines, check, select, number, time, megabytes } = fieldsOf(written);
  const section = (id: string, title: string, about: string, ...fields: Field[][]): Section => ({
    id,
    title,
    about,
    groups: fields.map((fields) => ({ fields })),
  });
  const [patterns, none] = ['One pattern a line, such as */cart/*', 'No limit'];
  const seeds = lines('seeds', { hint: 'One a line. Those from “Add seeds” are listed at the end of this page.' });
  return [
    section('seeds', 'Seeds', 'Where the crawl begins', [
      { ...seeds, value: seeds.value.split('\n').map(readableUrl).join('\n') },
    ]),
    section(
      'schedule',
      'Schedule',
      'When it runs again',
      [
        scheduleField(written, isStack),
        { ...text('timezone', { placeholder: 'UTC', hint: 'For cron, such as Europe/Berlin.' }), isFixed: isStack },
        number('keepRuns', { placeholder: 'All', hint: 'Older ones are deleted.' }),
      ],
      [{ ...check('enabled', true), isFixed: isStack }],
    ),
    section(
      'scope',
      'Scope',
      'Which links it follows',
      [
        select(
          'scope.mode',
          {
            prefix: 'The seed’s folder',
            host: 'The seed’s whole host',
            domain: 'Its sub-domains too',
            any: 'Any site',
          },
          'prefix',
        ),
        number('scope.maxHops', { placeholder: none, hint: 'With 0 it follows none.' }),
      ],
      [lines('scope.exclude', { hint: patterns }), lines('scope.include', { hint: patterns })],
      [check('scope.sitemaps', true), check('scope.embeds', false), check('scope.checkLinks', false)],
    ),
    section(
      'limits',
      'Limits',
      'When a run ends early, and how fast it goes',
      [
        number('limits.pages', { placeholder: none }),
        time('limits.time', 'm', { placeholder: none }),
        megabytes('limits.bytes', { placeholder: none }),
        ...(isStack ? [text('limits.cost', { placeholder: 'The stack’s limit' })] : []),
      ],
      [delayField(written), contactField(written)],
    ),
    { id: 'rendering', title: 'Rendering', about: 'For pages that scripts draw', groups: renderingGroups(written) },
    { id: 'login', title: 'Login', about: 'For pages that only members see', groups: loginGroups(written) },
    {
      id: 'extractors',
      title: 'Extractors',
      about: 'What it takes from pages. Without any, their text is watched',
      groups: extractorGroups(written),
    },
    { id: 'alerts', title: 'Alerts', about: 'From the second run on, as each run ends', groups: alertGroups(written) },
  ];
}

/** What the Start form asks beside its URL. */
export function startGroups(written: Written, isStack: boolean): [first: Group, ...options: Group[]] {
  const { number, check } = fieldsOf(written);
  const short = (field: Field, name: string): Field => ({ ...field, name });
  return [
    { fields: [scheduleField(written, isStack)] },
    {
      fields: [
        nameField(written),
        contactField(written),
        short(number('limits.pages', { placeholder: 'No limit' }), 'pages'),
        short(delayField(written), 'delay'),
      ],
    },
    {
      fields: [
        short(readyMade(written, 'product'), 'products'),
        short(check('scope.embeds', false), 'embeds'),
        short(check('scope.checkLinks', false), 'checkLinks'),
      ],
    },
  ];
}
