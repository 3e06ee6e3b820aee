/** Picks as a job's settings, and the picks that a job has already. */
import { usesBrowser } from '../../job/needs.ts';
import { isMapping } from '../../job/problem.ts';
import type { FieldRule } from '../../job/field-schema.ts';
import type { ConfigOf } from '../../job/record-schema.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import { anyOf } from '../../pipeline/matching.ts';
import { type Column, noPicks, type Picks } from '../../pipeline/pointing/picks.ts';
import type { Written } from '../settings/index.ts';

export type Mode = 'list' | 'watch';

/** All that pointing decides of a job. */
export interface Choices {
  mode: Mode;
  picks: Picks;
  renders: boolean;
}

const listIn = (value: unknown): unknown[] => [value ?? []].flat();

/** Pointing changes the job's first `selectors` extractor that reads the page. Returns its place, or -1. */
export const placeOfPicks = ({ extract }: Job, url: string): number =>
  extract.findIndex(({ type, match }) => type === 'selectors' && anyOf(match)(url));

export function picksOf(job: Job, url: string): Picks {
  const { extract, paginate = [], changes } = job;
  const own = extract[placeOfPicks(job, url)] as ConfigOf<'selectors'> | undefined;
  const columnsOf = (fields: Record<string, FieldRule> = {}): Column[] =>
    Object.entries(fields).map(([name, rule]) => ({ name, rule, isKey: own?.key?.includes(name) }));
  const { next, count } = paginate[0] ?? {};
  return {
    ...noPicks(),
    ...(own?.each
      ? {
          each: own.each,
          columns: columnsOf(own.fields),
          link: own.follow?.link,
          details: columnsOf(own.follow?.fields),
        }
      : { regions: columnsOf(own?.fields) }),
    paging: next && !next.startsWith('$') ? { next } : count ? { count } : undefined,
    ignored: changes?.ignore ?? [],
  };
}

const fieldsOf = (columns: Column[]): Written =>
  Object.fromEntries(
    columns.map(({ name, rule }) => [name, Object.keys(rule).join() === 'selector' ? rule.selector : rule]),
  );

export function extractorOf({ mode, picks }: Choices): Written | undefined {
  const { each, link } = mode === 'list' ? picks : noPicks();
  const [columns, details] = mode === 'list' ? [picks.columns, link ? picks.details : []] : [picks.regions, []];
  if (columns.length === 0) return undefined;
  const key = [...columns, ...details].filter(({ isKey }) => isKey).map(({ name }) => name);
  return {
    type: 'selectors',
    each,
    key: key.length > 1 ? key : key[0],
    fields: fieldsOf(columns),
    follow: details.length > 0 ? { link, fields: fieldsOf(details) } : undefined,
  };
}

const buttonOf = ({ mode, picks }: Choices): string[] => (mode === 'list' && picks.more ? [picks.more] : []);

/** The job, with the rendering that was chosen. */
export function withRendering(job: Job, choices: Choices): Job {
  const render = renderSettingsOf(job);
  const when = !choices.renders ? 'never' : usesBrowser(job) ? render.when : 'always';
  return { ...job, render: { ...render, when, click: [...render.click, ...buttonOf(choices)], screenshot: false } };
}

/** Changes only what was picked. `before` is the job as it was when pointing began. */
export function writePicks(written: Written, before: Job, choices: Choices & { url: string }): void {
  const { mode, picks, renders, url } = choices;
  const had = picksOf(before, url);
  const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

  const extractors = listIn(written.extract);
  const at = placeOfPicks(before, url);
  const extractor = extractorOf(choices);
  if (at >= 0) extractors.splice(at, 1, ...(extractor ? [{ ...(extractors[at] as Written), ...extractor }] : []));
  else if (extractor) extractors.push({ type: 'selectors', name: mode === 'list' ? 'item' : 'page', ...extractor });
  if (at >= 0 || extractor) written.extract = extractors.length > 0 ? extractors : undefined;

  if (mode === 'list' && differs(picks.paging, had.paging)) {
    const rules = [...listIn(picks.paging), ...listIn(written.paginate).slice(had.paging ? 1 : 0)];
    written.paginate = rules.length > 1 ? rules : rules[0];
  }
  if (mode === 'watch' && differs(picks.ignored, had.ignored))
    written.changes = picks.ignored.length > 0 ? { ignore: picks.ignored } : undefined;

  if (renders === usesBrowser(before) && buttonOf(choices).length === 0) return;
  const { when, click } = withRendering(before, choices).render!;
  const others = isMapping(written.render) ? written.render : undefined;
  written.render = others || click.length > 0 ? { ...others, when, click: click.length > 0 ? click : undefined } : when;
}
