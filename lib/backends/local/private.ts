/** What is stored holds cookies, tokens and members' pages, so only its owner may read it. */
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../errors.ts';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;

const OTHERS = 0o077;
const STICKY = 0o1000;
const OWN_NAME = /^(?:gossamer\.db(?:-\w+)?|token|blobs|cache|drafts|locks)$/;

/** Returns whether it was open to others, and is no longer. */
function closeToOthers(path: string): boolean {
  try {
    const { mode } = statSync(path);
    if ((mode & OTHERS) === 0) return false;
    chmodSync(path, mode & 0o700);
    return (statSync(path).mode & OTHERS) === 0;
  } catch (error) {
    // It is gone or another's, or its file system is read-only or has no modes.
    if (/^(?:ENOENT|EPERM|EROFS|ENOTSUP|ENOSYS)$/.test(codeOf(error))) return false;
    throw error;
  }
}

/** Does not look into a folder that is private already. */
export function makePrivate(path: string): void {
  if (!closeToOthers(path) || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (!entry.isSymbolicLink()) makePrivate(join(path, entry.name));
}

/** A folder that has other uses, such as a project's or /tmp, keeps its own mode. */
export function makeDataPrivate(folder: string): void {
  const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
  const own = names.filter((name) => OWN_NAME.test(name));
  if (own.length === names.length && (statSync(folder).mode & STICKY) === 0) closeToOthers(folder);
  for (const name of own) makePrivate(join(folder, name));
}
