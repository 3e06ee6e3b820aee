/** The pages that are open for pointing. They are kept in memory, until the job is saved or they have lain idle. */
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import type { Document } from '../../document/document.ts';
import { GossamerError } from '../../errors.ts';
import type { Picking } from '../../operations/pointing/picking.ts';
import type { Written } from '../../operations/settings/index.ts';
import type { Frame } from './frame.ts';

export interface Sitting {
  id: string;
  picking: Picking;
  /** The job that the picks are for, if it exists already. */
  entry?: JobEntry;
  /** What the Start form said of a new one. */
  written: Written;
  /** This machine has fetched the page from an address that the stack would refuse. */
  isOutOfReach: boolean;
  /** The pages that the frame has shown. A click names its page by its place here. */
  shown: Document[];
  frames: Map<string, Promise<Frame>>;
}

export interface Sittings {
  add(begun: Pick<Sitting, 'picking' | 'entry' | 'written' | 'isOutOfReach'>): Sitting;
  get(id: string | undefined): Sitting;
  end(id: string): void;
  close(): Promise<void>;
}

const [MOST_OPEN, LONGEST_IDLE] = [5, 7_200_000];

export const sittingPath = ({ id }: Sitting): string => `/pick/${id}`;

/** The number of the page that the frame shows now. */
export const shownNumber = ({ shown, picking }: Sitting): number =>
  shown.includes(picking.shown) ? shown.indexOf(picking.shown) : shown.push(picking.shown) - 1;

export function createSittings(): Sittings {
  const closing = new Set<Promise<unknown>>();
  const open = new LRUCache<string, Sitting>({
    max: MOST_OPEN,
    ttl: LONGEST_IDLE,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose({ picking }) {
      const closed: Promise<unknown> = Promise.allSettled([picking.pages.close()]).then(() => closing.delete(closed));
      closing.add(closed);
    },
  });
  return {
    add(begun) {
      const sitting = { ...begun, id: randomUUID(), shown: [], frames: new Map() };
      open.set(sitting.id, sitting);
      return sitting;
    },
    get(id = '') {
      const sitting = open.get(id);
      if (sitting) return sitting;
      throw new GossamerError(
        'NOT_FOUND',
        'This page is no longer open for picking. Begin again with “Pick from the page”.',
      );
    },
    end: (id) => void open.delete(id),
    async close() {
      open.clear();
      await Promise.all(closing);
    },
  };
}
