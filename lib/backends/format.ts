/** Data is stamped with the lowest format version that can read it, so an older deployment works for as long as it can. */
import { GossamerError } from '../errors.ts';
import { keys } from './layout.ts';
import type { Store } from './ports.ts';

export const FORMATS = { first: 1, compactedWarcs: 2, stateBatches: 3 };
export const LATEST_FORMAT = Math.max(...Object.values(FORMATS));

/** Returns `undefined` for a new table, and refuses one that a later Gossamer wrote. */
export async function readFormat(store: Store): Promise<number | undefined> {
  const [item] = await store.get<{ version: number }>([keys.format]);
  const version = item?.value.version;
  if (version === undefined || version <= LATEST_FORMAT) return version;
  throw new GossamerError(
    'NEWER_FORMAT',
    `This data is in format ${version}, and this Gossamer reads up to ${LATEST_FORMAT}. Upgrade Gossamer.`,
  );
}

/** Call it before storing anything that needs `version`. It never lowers the stamp. */
export async function raiseFormat(store: Store, version: number): Promise<void> {
  const stamped = await readFormat(store);
  if (stamped === undefined || stamped < version)
    await store.write([{ ...keys.format, value: { version }, ...(stamped === undefined && { expect: null }) }]);
}
