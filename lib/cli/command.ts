/** What commands share. A group's index declares them, and loads a command's own file only to run it. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Where } from '../backends/open.ts';
import type { Backend } from '../backends/ports.ts';

/** The flags that every command takes. */
export interface Flags extends Where {
  json?: boolean;
}

/** It takes all flags and then the arguments. */
type Action = (flags: never, ...args: never[]) => Promise<void>;

/** A command's action is the `run` that its file exports, unless the file has several. */
export const lazily = <Name extends string = 'run'>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name = 'run' as Name,
) =>
  async function (this: Command): Promise<void> {
    await (await load())[name](this.optsWithGlobals() as never, ...(this.processedArgs as never[]));
  };

export async function withBackend<T>(
  flags: Flags,
  action: (backend: Backend) => Promise<T>,
  options?: { create?: boolean },
): Promise<T> {
  const backend = await (await import('../backends/open.ts')).openBackend(flags, options);
  try {
    // What may create a data folder runs jobs, whose summaries name the damage.
    return await (options?.create ? action(backend) : (await import('./damage.ts')).namingDamage(backend, action));
  } finally {
    await backend.close();
  }
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  if (text.length > 15) throw new InvalidArgumentError('It may have 15 digits at most.');
  return Number(text);
}

export const runOption = (): Option =>
  new Option('--run <n>', 'which run (default: the latest)').argParser(wholeNumber);

const quoted = (word: string): string => (/^[\w./:@=+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A command to suggest, acting where this one does. */
export function suggestion({ data, stack }: Where, ...words: string[]): string {
  const where = stack === undefined ? (data === undefined ? [] : ['--data', data]) : ['--stack', stack];
  return ['gossamer', ...[...words, ...where].map(quoted)].join(' ');
}
