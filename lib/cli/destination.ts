/** Where an export or a report goes: stdout, or a file that appears whole or not at all. */
import { createWriteStream, existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GossamerError, messageOf } from '../errors.ts';
import { inChunks, type Output } from '../exports/output.ts';
import { printable, write } from './output.ts';
import { partialPathFor } from './partial-files.ts';

export const forTerminal = (text: string): string => printable(text.replaceAll('\r\n', '\n'));

export async function toStdout(content: Output): Promise<void> {
  for await (const chunk of inChunks(content)) {
    await write(process.stdout.isTTY && typeof chunk === 'string' ? forTerminal(chunk) : chunk);
  }
}

async function replace(path: string, content: Output, isWhole: () => boolean): Promise<string> {
  mkdirSync(dirname(path), { recursive: true });
  const partial = partialPathFor(path);
  const discard = (): void => rmSync(partial, { force: true });
  const interrupted = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupted).once('SIGTERM', interrupted);
  try {
    await pipeline(inChunks(content), createWriteStream(partial));
    const place = isWhole() || !existsSync(path) ? path : join(dirname(path), `incomplete-${basename(path)}`);
    renameSync(partial, place);
    return place;
  } finally {
    process.off('SIGINT', interrupted).off('SIGTERM', interrupted);
    discard();
  }
}

/** Returns the file's name. Content that proves not to be whole goes beside an older file, which may be the last good copy. */
export async function toFile(path: string, content: Output, isWhole = (): boolean => true): Promise<string> {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[/\\]$/.test(path)) {
      throw new GossamerError('USAGE', `${path} is a folder. Give --out the name of a file.`);
    }
    // A pipe or a device must be written to, not replaced.
    if (existing && !existing.isFile())
      return await pipeline(inChunks(content), createWriteStream(path)).then(() => path);
    const place = await replace(existing ? realpathSync(path) : path, content, isWhole);
    return isWhole() ? path : place;
  } catch (cause) {
    const { syscall = '', code } = cause as NodeJS.ErrnoException;
    if (!/^(stat|mkdir|lstat|open|write|rename)$/.test(syscall)) throw cause;
    const message = `Cannot write ${path} (${messageOf(cause)}). Give --out another place.`;
    throw new GossamerError(code === 'ENOSPC' ? 'DISK_FULL' : 'BAD_FILE', message, { cause });
  }
}
