/** The fields of a job's sinks, and of one that is to be added. */
import { isMapping } from '../../job/problem.ts';
import type { Written } from '../../operations/settings/index.ts';
import { type Field, fieldsOf, type Group, listAt, numberIn, textOf, writeAt } from './field.ts';

const TYPES: Record<string, string> = {
  email: 'Email',
  slack: 'Slack',
  discord: 'Discord',
  ntfy: 'ntfy',
  webhook: 'Webhook',
};
const SECRET_HINT = 'It is hidden once it is saved.';

const EVENTS: [name: string, label: string, events: string[]][] = [
  ['changed', 'A page or a record changes', ['changed']],
  ['added', 'One is added', ['added']],
  ['removed', 'One is removed', ['removed']],
  ['trouble', 'The site is down, blocks the crawl or changes its layout', ['failed', 'blocked', 'layout']],
];

/** The rules that have a field of their own here. Any other stays as it is written. */
function ruleFields(sink: Written, at: number, hasRecords: boolean): Field[] {
  const rules = (): unknown[] => listAt(sink, ['when']);
  function field(
    name: string,
    looks: Pick<Field, 'label' | 'input' | 'placeholder'>,
    isOwn: (rule: unknown) => boolean,
    value: string,
    make: (text: string) => unknown[],
  ): Field {
    function write(text: string): void {
      const all = [...rules().filter((rule) => !isOwn(rule)), ...(text ? make(text) : [])];
      writeAt(sink, ['when'], all.length > 0 ? all : undefined);
    }
    return { name: `sinks.${at}.when.${name}`, path: ['sinks', at, 'when'], ...looks, value, write };
  }
  const eventOf = (rule: unknown): unknown => (isMapping(rule) && Object.keys(rule).length === 1 ? rule.event : rule);
  function test(
    name: string,
    key: string,
    looks: Pick<Field, 'label' | 'input' | 'placeholder'>,
    valueOf: (text: string) => unknown,
  ): Field {
    const fits = (rule: unknown): rule is Written =>
      isMapping(rule) &&
      rule.field === name &&
      Object.keys(rule).length === 2 &&
      ['string', 'number'].includes(typeof rule[key]);
    const own = rules().find((rule) => fits(rule) && (looks.input !== 'check' || rule[key] === valueOf(''))) as
      | Written
      | undefined;
    const value = own && looks.input === 'check' ? 'on' : textOf(own?.[key]);
    return field(
      key,
      looks,
      (rule) => rule === own,
      value,
      (text) => [{ field: name, [key]: valueOf(text) }],
    );
  }
  const amount = (text: string): unknown => numberIn(text) ?? text;
  return [
    ...EVENTS.map(([name, label, events]) => {
      const isOwn = (rule: unknown): boolean => events.includes(eventOf(rule) as string);
      return field(name, { label, input: 'check' }, isOwn, rules().some(isOwn) ? 'on' : '', () => events);
    }),
    ...(hasRecords
      ? [
          test('availability', 'becomes', { label: 'A product is back in stock', input: 'check' }, () => 'InStock'),
          test('price', 'falls', { label: 'A price falls by', input: 'text', placeholder: 'Such as 10% or 5' }, amount),
          test('price', 'below', { label: 'A price drops below', input: 'text' }, amount),
        ]
      : [
          test('text', 'gains', { label: 'These words appear', input: 'text' }, String),
          test('text', 'loses', { label: 'These words vanish', input: 'text' }, String),
        ]),
  ];
}

function addressFields(sink: Written, at: number): Record<'email' | 'url', Field[]> {
  const { text } = fieldsOf(sink, ['sinks', at]);
  const to = text('to', { label: 'Send mail to', placeholder: 'you@example.com' });
  return {
    url: [text('url', { label: 'Its address', hint: `The webhook’s or the topic’s URL. ${SECRET_HINT}` })],
    email: [
      {
        ...to,
        value: listAt(sink, ['to']).join(', '),
        write: (given) => writeAt(sink, ['to'], given.includes(',') ? given.split(/\s*,\s*/) : given || undefined),
      },
      text('from', { label: 'Send it from', placeholder: 'you@example.com' }),
      text('smtp', {
        label: 'Mail server',
        placeholder: 'smtp://mail.example:587',
        hint: 'Your mail provider’s help names it, under SMTP.',
      }),
      text('username', { label: 'User name' }),
      text('password', { label: 'Password', input: 'password', hint: SECRET_HINT }),
    ],
  };
}

/** A box that takes an entry out of its list, once the other fields have been written. */
export function removal(written: Written, key: string, at: number, label: string): Pick<Group, 'fields' | 'finish'> {
  const entry = listAt(written, [key])[at];
  let isRemoved = false;
  return {
    fields: [
      {
        name: `${key}.${at}.remove`,
        label,
        input: 'check',
        value: '',
        path: [key, at, 'remove'],
        write: () => void (isRemoved = true),
      },
    ],
    finish() {
      const rest = listAt(written, [key]).filter((other) => other !== entry);
      if (isRemoved) writeAt(written, [key], rest.length > 0 ? rest : undefined);
    },
  };
}

const WHEN = 'Tell me when (with nothing chosen, of every change)';

export function newAlertGroups(written: Written, hasRecords: boolean): Group[] {
  const [sink, at]: [Written, number] = [{}, listAt(written, ['sinks']).length];
  const type = fieldsOf(sink, ['sinks', at]).select('type', { '': 'Nowhere', ...TYPES }, '', {
    label: at > 0 ? 'Also send alerts to' : 'Send alerts to',
  });
  const { url, email } = addressFields(sink, at);
  function finish(): void {
    if (!sink.type) return;
    // The fields of the other kind are hidden, and may still hold text.
    for (const { path } of sink.type === 'email' ? url : email) delete sink[String(path.at(-1))];
    // Without rules a webhook would get all of the first run, and no sink would hear of trouble.
    sink.when ??= EVENTS.flatMap(([, , events]) => events);
    written.sinks = [...listAt(written, ['sinks']), sink];
  }
  return [
    { kind: 'new-alert', fields: [type], finish },
    { kind: 'for-url', fields: url },
    { kind: 'for-email', fields: email },
    { kind: 'for-alert', title: WHEN, fields: ruleFields(sink, at, hasRecords) },
  ];
}

/** A part of a page that is watched for its words, as the whole page is without an extractor. */
const watchesText = (extractor: unknown): boolean =>
  isMapping(extractor) &&
  !extractor.each &&
  isMapping(extractor.fields) &&
  'text' in extractor.fields &&
  !('price' in extractor.fields);

export function alertGroups(written: Written): Group[] {
  const hasRecords = !listAt(written, ['extract']).every(watchesText);
  const own = listAt(written, ['sinks']).flatMap((sink, at): Group[] => {
    if (!isMapping(sink)) return [];
    const type = textOf(sink.type);
    const title = `${TYPES[type] ?? `A ${type} sink, which is set in the YAML`}${sink.name ? `: ${textOf(sink.name)}` : ''}`;
    const { fields, finish } = removal(written, 'sinks', at, 'Remove it');
    if (!(type in TYPES)) return [{ title, kind: 'entry', fields, finish }];
    return [
      {
        title,
        kind: 'entry',
        fields: [...addressFields(sink, at)[type === 'email' ? 'email' : 'url'], ...fields],
        finish,
      },
      { title: WHEN, fields: ruleFields(sink, at, hasRecords) },
    ];
  });
  return [...own, ...newAlertGroups(written, hasRecords)];
}
