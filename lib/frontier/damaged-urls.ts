/** The URLs of a damaged index, which only their items still name. */
import type { Store } from '../backends/ports.ts';
import type { UrlState } from './url-state.ts';
import { urlStore } from './url-store.ts';

/** The pages whose latest outcome or the one before lies in one of the segments, each with that segment. */
export async function* urlsIn(store: Store, job: string, segments: Set<string>): AsyncGenerator<[UrlState, string]> {
  if (segments.size === 0) return;
  for await (const states of urlStore(store, job).scan()) {
    for (const state of states) {
      const block = [state.outcome, state.before].find((block) => block && segments.has(block.segment));
      if (block && !state.kind) yield [state, block.segment];
    }
  }
}
