/** The browser's folder, which is named for the crawler's process so that one left by a killed crawler can be told. */
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf } from '../../errors.ts';

const PROFILE_NAME = /^gossamer-browser-(\d+)-/;

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** A folder that stays behind is no reason to fail a crawl, and the next start tries again. */
export const removeProfile = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

export async function createProfile(): Promise<string> {
  for (const name of await readdir(tmpdir())) {
    const pid = PROFILE_NAME.exec(name)?.[1];
    if (pid && hasEnded(Number(pid))) await removeProfile(join(tmpdir(), name));
  }
  return mkdtemp(resolve(tmpdir(), `gossamer-browser-${process.pid}-`));
}
