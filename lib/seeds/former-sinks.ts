/** Which of a job's sinks is which of those that it had before an edit, so that each keeps what it has yet to take. */
import { hash } from 'node:crypto';
import type { Rule } from '../job/alert-schema.ts';
import type { SinkConfig } from '../job/sink-schema.ts';

/** A sink as it was until an edit. It holds no address, since that may be a secret. */
export interface FormerSink extends Pick<SinkConfig, 'type' | 'name'> {
  id: string;
  when?: Rule[];
  until: number;
  /** The id of the latest sink that it has become, which may have left the job since. */
  successor?: string;
}

const MOST_REMEMBERED = 100;

/** A sink that is edited in any way gets a new id. */
export const sinkId = (config: SinkConfig): string =>
  `${config.type}:${hash('sha1', JSON.stringify(config)).slice(0, 10)}`;

const PLACE_KEYS = ['url', 'to', 'table', 'index', 'module', 'format'];

const placeOf = (config: SinkConfig): string =>
  JSON.stringify(Object.entries(config).filter(([key]) => PLACE_KEYS.includes(key)));

/** Pairs the sinks that have left the job with those that have joined it, by the surest sign first. */
export function formerSinksAfter(
  known: FormerSink[],
  before: SinkConfig[],
  after: SinkConfig[],
  now: number,
): FormerSink[] {
  const [wasIn, isIn] = [new Set(before.map(sinkId)), new Set(after.map(sinkId))];
  const edited = new Map(before.map((config) => [sinkId(config), config] as const).filter(([id]) => !isIn.has(id)));
  const all = [
    ...known,
    ...[...edited].map(([id, { type, name, when }]): FormerSink => ({ id, type, name, when, until: now })),
  ];
  const signs: ((former: FormerSink, config: SinkConfig) => boolean)[] = [
    ({ id }, config) => id === sinkId(config),
    ({ name }, config) => name !== undefined && name === config.name,
    ({ id, type }, config) => edited.has(id) && type === config.type && placeOf(edited.get(id)!) === placeOf(config),
    ({ id, type }, config) => edited.has(id) && type === config.type,
    ({ type }, config) => type === config.type,
    ({ id }) => edited.has(id),
  ];
  const newcomers = new Set(after.filter((config) => !wasIn.has(sinkId(config))));
  const successors = new Map<string, string>();
  for (const isSame of signs) {
    for (const former of all.filter(({ successor }) => !successor)) {
      const config = !successors.has(former.id) && [...newcomers].find((config) => isSame(former, config));
      if (!config) continue;
      successors.set(former.id, sinkId(config));
      newcomers.delete(config);
    }
  }
  return all
    .slice(-MOST_REMEMBERED)
    .map((former) => ({ ...former, successor: successors.get(former.successor ?? former.id) ?? former.successor }));
}
