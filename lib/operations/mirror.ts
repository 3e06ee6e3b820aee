/** Writes a run into a folder that a browser opens with no server. */
import { createWriteStream, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { GossamerError, messageOf } from '../errors.ts';
import { FRONT_PAGE, MIRROR_MARK, mirrorOf } from '../exports/mirror/index.ts';
import type { ExportSource } from './export.ts';

export interface Mirror {
  /** The file to open, which lists the pages. */
  frontPage: string;
  files: number;
}

/** Names come from a site, so they may replace only the files of an earlier mirror. */
function isFree(folder: string): boolean {
  if (!existsSync(folder) || readdirSync(folder).every((name) => name.startsWith('.'))) return true;
  return existsSync(join(folder, FRONT_PAGE)) && readFileSync(join(folder, FRONT_PAGE), 'utf8').includes(MIRROR_MARK);
}

export async function writeMirror({ reader, job, run, options }: ExportSource, folder: string): Promise<Mirror> {
  let files = 0;
  try {
    if (!isFree(folder))
      throw new GossamerError('USAGE', `${folder} holds other files. Give the mirror a folder of its own.`);
    for await (const { path, content } of mirrorOf(reader, job, options.title ?? `${run.name}, run ${run.run}`)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      await pipeline(content, createWriteStream(join(folder, path)));
      files++;
    }
  } catch (cause) {
    const { syscall = '', code } = cause as NodeJS.ErrnoException;
    if (!/^(?:scandir|mkdir|open|read|write)$/.test(syscall)) throw cause;
    const message = `Cannot write the mirror to ${folder} (${messageOf(cause)}). Give it a new folder.`;
    throw new GossamerError(code === 'ENOSPC' ? 'DISK_FULL' : 'BAD_FILE', message, { cause });
  }
  return { frontPage: join(folder, FRONT_PAGE), files };
}
