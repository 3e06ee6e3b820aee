/** The job files of a served folder, as a door writes them. */
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { PRIVATE_FILE } from '../../backends/local/private.ts';
import { GossamerError, messageOf } from '../../errors.ts';

function writing<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw new GossamerError('BAD_FILE', `Cannot write ${path} (${messageOf(cause)}). Nothing was changed.`, { cause });
  }
}

function unused(pathOf: (suffix: string) => string): string {
  for (let number = 1; ; number++) {
    const path = pathOf(number > 1 ? `-${number}` : '');
    if (!existsSync(path)) return path;
  }
}

/** Where a job's first file would go. It takes the place of no other. */
export function newJobPath(folder: string, name: string): string {
  writing(folder, () => accessSync(folder, constants.W_OK));
  return unused((suffix) => join(folder, `${name}${suffix}.yaml`));
}

/** The file appears whole, and keeps its mode, its line ends and its byte order mark. A new one is its owner's alone, since it may hold a password. */
export function writeJobFile(path: string, text: string): void {
  writing(path, () => {
    const isThere = existsSync(path);
    if (isThere) accessSync(path, constants.W_OK);
    const place = isThere ? realpathSync(path) : path;
    const partial = join(dirname(place), `.${randomUUID()}.partial`);
    const before = isThere ? readFileSync(place, 'utf8') : '';
    const lines = before.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
    const content = before.startsWith('\ufeff') ? lines.replace(/^\ufeff?/, '\ufeff') : lines;
    try {
      writeFileSync(partial, content, { mode: isThere ? statSync(place).mode : PRIVATE_FILE, flush: true });
      renameSync(partial, place);
    } finally {
      rmSync(partial, { force: true });
    }
  });
}

/** Renames a file so that it is no job's any more, and returns its new path. */
export function setJobFileAside(path: string): string {
  const aside = unused((suffix) => `${path}.deleted${suffix}`);
  writing(path, () => renameSync(path, aside));
  return aside;
}
