import { GossamerError } from '../errors.ts';
import { readFormat } from './format.ts';
import type { Backend } from './ports.ts';

export const DEFAULT_DATA = 'gossamer-data';

/** Where a command or a program acts. */
export interface Where {
  /** A data folder. The default is `./gossamer-data`. */
  data?: string;
  /** The name of a deployed stack. */
  stack?: string;
}

/** Loads only the back end that is asked for. `create` makes a data folder that is missing. */
export async function openBackend({ data, stack }: Where, options: { create?: boolean } = {}): Promise<Backend> {
  if (data !== undefined && stack !== undefined)
    throw new GossamerError('USAGE', 'Give a data folder or a stack, not both.');
  const backend =
    stack === undefined
      ? await (await import('./local/index.ts')).openLocal(data ?? DEFAULT_DATA, options)
      : await (await import('./aws/index.ts')).openStack(stack);
  try {
    await readFormat(backend.store);
    return backend;
  } catch (error) {
    await backend.close();
    throw error;
  }
}
