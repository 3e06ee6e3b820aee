/** What a command says of the damaged files that it meets. */
import { namingFew, watchDamage } from '../archive/damage.ts';
import type { Backend } from '../backends/ports.ts';
import { codeOf } from '../errors.ts';
import { say } from './output.ts';

/** Names them once the command is done, unless its error does. */
export async function namingDamage<T>(backend: Backend, action: (backend: Backend) => Promise<T>): Promise<T> {
  const { storage, found } = watchDamage(backend);
  try {
    return await action(storage);
  } catch (error) {
    if (codeOf(error) === 'DAMAGED') found.clear();
    throw error;
  } finally {
    for (const text of namingFew([...found.values()].map(({ text }) => text))) say(`Warning: ${text}`);
  }
}
