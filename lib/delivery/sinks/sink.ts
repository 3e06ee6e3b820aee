/** Where records and changes are sent. A batch may come more than once, and must do no harm then. */
import type { Backend, Blobs } from '../../backends/ports.ts';
import type { Rule } from '../../job/alert-schema.ts';
import type { Batch as ModuleBatch } from '../../pipeline/plugins/define.ts';
import type { ModuleLoader } from '../../pipeline/plugins/modules.ts';
import type { DigestFormat, Message } from '../digest/messages.ts';

/** A sink that people read is given only batches with a `message`. */
export type SinkBatch = ModuleBatch & { message?: Message };

export interface SinkContext {
  blobs: Blobs;
  writeUserTable: Backend['writeUserTable'];
  modules: ModuleLoader;
  /** Hears of what went wrong in a delivery that must not be repeated. */
  warn(text: string): Promise<void>;
}

export interface OpenSink {
  /** After a rejection any part of the batch may have arrived. */
  deliver(batch: SinkBatch): Promise<void>;
  /** Cuts a batch that takes many requests into parts of one each, so that delivery can go on from any of them. */
  split?(batch: SinkBatch): SinkBatch[];
  /** It keeps a copy of the current records, so `retired` also names those that are now filtered out or copies. */
  mirrorsRecords?: true;
  /** Its records are the job's pages, with their Markdown. */
  getsPages?: boolean;
  /** It is sent a digest of each run, in this form. */
  digest?: DigestFormat;
  when?: Rule[];
  /** Does not wait for a delivery that is under way. */
  close(): Promise<void>;
}

export interface Batches {
  /** `PendingDelivery.pages` are indexes into this list. What is attached in place of a commit counts as one page. */
  pages: { name: string; isProvisional: boolean }[];
  batchOf(indexes: number[]): Promise<SinkBatch>;
}
