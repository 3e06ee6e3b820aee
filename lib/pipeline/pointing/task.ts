/** Pointing runs as a task, so that a page that is slow to read holds up no crawl in the same process. */
import type { Document } from '../../document/document.ts';
import { runTask } from '../../threads/index.ts';
import { task } from '../../threads/task.ts';
import type * as Asked from './questions.ts';

type Questions = typeof Asked;
type Given<Name extends keyof Questions> =
  Parameters<Questions[Name]> extends [unknown, unknown, ...infer Rest] ? Rest : [];

export const pointingTask = task(
  'pointing',
  async (page, { name, given }: { name: keyof Questions; given: unknown[] }) => {
    const [questions, { parseTree }] = await Promise.all([import('./questions.ts'), import('../../document/tree.ts')]);
    // The tree is its own, since numbering changes it.
    return (): unknown => (questions[name] as (...all: unknown[]) => unknown)(parseTree(page), page.url, ...given);
  },
);

export const ask = <Name extends keyof Questions>(
  page: Document,
  name: Name,
  ...given: Given<Name>
): Promise<ReturnType<Questions[Name]>> =>
  runTask(pointingTask, page, { name, given }) as Promise<ReturnType<Questions[Name]>>;
