/** The token that a console asks for where its owner has chosen none. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guarded } from '../../backends/local/faults.ts';
import { makePrivate, PRIVATE_FILE, PRIVATE_FOLDER } from '../../backends/local/private.ts';
import { decodeFile } from '../../text-file.ts';

export const newToken = (): string => randomBytes(24).toString('hex');

/** The first line of the file counts. So servers that start at once, and each add a line, agree on one. */
export function tokenIn(folder: string): string {
  const path = join(folder, 'token');
  const add = (text: string): void => writeFileSync(path, text, { flag: 'a', mode: PRIVATE_FILE });
  const read = (): string | undefined => /\S.*/.exec(decodeFile(readFileSync(path)))?.[0].trim();
  return guarded(folder, () => {
    mkdirSync(folder, PRIVATE_FOLDER);
    add('');
    makePrivate(path);
    if (!read()) add(`${newToken()}\n`);
    return read()!;
  });
}
