import type { Answer, Outcome, StoredPart } from '../../archive/outcome.ts';
import type { Rendering } from '../../browser/renderer.ts';
import type { Document } from '../../document/document.ts';
import type { StreamNote } from '../../notes.ts';
import type { OpenHost } from '../host/host.ts';

export interface RenderedPage extends Rendering {
  /** What is read in place of the page as served. Absent if the browser failed on it, or it `isNeedless`. */
  document?: Document;
  /** It was a sample, and showed no more than the page as served. */
  isNeedless?: true;
  /** Present if the page should be tried again, since its tab died or a part of its own failed. */
  retryReason?: string;
  /** Where the parts that it used are archived. Present in a job with `revisit`. */
  parts?: StoredPart[];
  embeds: string[];
  /** Present if it played a video. */
  streamNotes?: StreamNote[];
  /** The size of the parts that were fetched for it. */
  bytes: number;
}

export interface RenderResult {
  rendered?: RenderedPage;
  /** The kind of page that `auto` takes it for. */
  kind?: string;
}

/** Decides which pages are rendered. */
export interface Choice {
  choose(
    host: OpenHost,
    page: Outcome,
    served: Document,
    before: Outcome | undefined,
    render: () => Promise<RenderedPage | 'later'>,
  ): Promise<RenderResult | 'later'>;
  /** Whether a page that the server says is unchanged, and that was read as served, must be looked at again. */
  wantsAgain(host: OpenHost, page: Outcome, stored: Answer): Promise<boolean>;
  close(): Promise<void>;
}
