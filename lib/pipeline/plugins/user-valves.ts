import type { ValveNote } from '../../notes.ts';
import { messageOf } from '../../errors.ts';
import type { ModuleConfig } from '../../job/record-schema.ts';
import { secretNamesIn } from '../../job/request.ts';
import type { RunName } from './define.ts';
import { anyOf } from '../matching.ts';
import { moduleThread } from './module-thread.ts';
import { modulePage } from './module-page.ts';
import type { ModuleLoader } from './modules.ts';
import type { Document } from '../../document/document.ts';
import type { Link, ValveError } from '../valve-types.ts';
import type { Extracted } from '../records.ts';

export interface ValveResult {
  links: Link[];
  records: Extracted[];
  rewritten: boolean;
  dropped?: { valve: string; reason: string };
  errors: ValveError[];
  notes: ValveNote[];
}

export interface UserValves {
  /** A valve that fails is passed over. One that drops the page is the last. */
  pass(page: Document, links: Link[], records: Extracted[]): Promise<ValveResult>;
  /** Returns what went wrong. */
  hook(name: 'start' | 'finish', run: RunName): Promise<string[]>;
  close(): Promise<void>;
}

export function openUserValves(configs: readonly ModuleConfig[], modules: ModuleLoader): UserValves {
  const valves = configs.map((config) => ({
    valve: config.module,
    applies: anyOf(config.match),
    secrets: secretNamesIn(config.options),
    thread: moduleThread(config, modules),
  }));
  return {
    async pass(page, links, records) {
      const passed: ValveResult = { links, records, rewritten: false, errors: [], notes: [] };
      for (const { valve, secrets, thread } of valves.filter(({ applies }) => applies(page.url))) {
        const { readVerdict } = await import('./module-results.ts');
        try {
          const answer = await thread.call('pass', {
            ...modulePage(page),
            links: passed.links.filter(({ request }) => !request),
            records: passed.records,
          });
          const verdict = readVerdict(answer, page.url, secrets);
          // A request may hold a secret of the valve that made it, so later valves neither see nor replace it.
          if (verdict.links) passed.links = [...passed.links.filter(({ request }) => request), ...verdict.links];
          passed.records = verdict.records ?? passed.records;
          passed.rewritten ||= verdict.records !== undefined;
          // The crawl log's columns are parted by spaces, and its annotations by commas.
          passed.notes.push(...(verdict.notes ?? []).map((note) => note.replace(/[\s,]+/g, '-') as ValveNote));
          if (verdict.drop !== undefined) return { ...passed, dropped: { valve, reason: verdict.drop } };
        } catch (error) {
          passed.errors.push({ valve, message: messageOf(error) });
        }
      }
      return passed;
    },
    async hook(name, run) {
      const errors: string[] = [];
      for (const { valve, thread } of valves) {
        await thread.call(name, run).catch((error) => errors.push(`${valve} failed in ${name}(): ${messageOf(error)}`));
      }
      return errors;
    },
    close: async () => void (await Promise.all(valves.map(({ thread }) => thread.close()))),
  };
}
