import { createReadStream, linkSync, mkdirSync, renameSync, type Stats, statSync, unlinkSync } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rename, rm, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../errors.ts';
import { checkedName, missingBlob } from '../blob-names.ts';
import type { BlobInfo, Blobs } from '../ports.ts';
import { newTag } from '../tags.ts';
import { storageFault } from './faults.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from './private.ts';

const ABANDONED_AFTER = 3_600_000;

const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error));

async function withFile<T>(path: string, flags: string, action: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  return action(file).finally(() => file.close());
}

/** A write may be short, as when the disk fills. Only the next one says why. */
async function writeAll(file: FileHandle, chunks: readonly Uint8Array[]): Promise<void> {
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  if (size === 0) return;
  const { bytesWritten } = await file.writev(chunks as Uint8Array[]);
  if (bytesWritten < size) await writeAll(file, [Buffer.concat(chunks).subarray(bytesWritten)]);
}

const versionOf = ({ ino, size, mtimeMs }: Stats): string => `${ino} ${size} ${mtimeMs}`;

/** A file system has no conditional delete, so the file is moved out of any writer's way before it is judged. */
function unlinkVersion(path: string, version: string): boolean {
  const aside = join(dirname(path), `.${newTag()}`);
  renameSync(path, aside);
  const isSame = versionOf(statSync(aside)) === version;
  try {
    // Unlike a rename, a link does not replace a file that is newer still.
    if (!isSame) linkSync(aside, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') {
      renameSync(aside, path);
      return false;
    }
  }
  unlinkSync(aside);
  return isSame;
}

/** Removes what killed processes were writing. Another process may be doing the same, so a fault is passed over. */
export async function sweepDrafts(folder: string): Promise<void> {
  const drafts = join(folder, 'drafts');
  for (const name of await readdir(drafts).catch(() => [])) {
    const info = await stat(join(drafts, name)).catch(() => undefined);
    if (info && Date.now() - info.mtimeMs > ABANDONED_AFTER) await rm(join(drafts, name)).catch(() => undefined);
  }
}

/** `beforeDelete` makes the store durable, so that a power cut cannot bring back a pointer to a deleted blob. */
export function folderBlobs(folder: string, beforeDelete: () => Promise<void>): Blobs {
  const root = join(folder, 'blobs');
  const drafts = join(folder, 'drafts');
  const locate = (name: string): string => join(root, name && checkedName(name.replace(/\/$/, '')));
  let swept: Promise<void> | undefined;

  const fail = (error: unknown): never => {
    throw storageFault(error, folder);
  };
  const unlessMissing = (error: unknown): undefined => (isMissing(error) ? undefined : fail(error));
  const failToRead = (error: unknown, path: string): never => fail(isMissing(error) ? missingBlob(path) : error);

  async function publish(draft: string, path: string, triesLeft = 5): Promise<void> {
    try {
      await mkdir(dirname(path), PRIVATE_FOLDER);
      await rename(draft, path);
    } catch (error) {
      // A delete may have just removed the empty folder.
      if (codeOf(error) === 'ENOENT' && triesLeft > 0) return publish(draft, path, triesLeft - 1);
      throw error;
    }
    if (process.platform === 'win32') return;
    for (let parent = dirname(path); parent !== dirname(folder); parent = dirname(parent)) {
      await withFile(parent, 'r', (directory) => directory.sync()).catch(unlessMissing);
    }
  }

  async function* list(prefix: string): AsyncIterable<BlobInfo> {
    const entries = (await readdir(locate(prefix), { withFileTypes: true }).catch(unlessMissing)) ?? [];
    for (const name of entries.map((entry) => prefix + entry.name + (entry.isDirectory() ? '/' : '')).sort()) {
      if (name.endsWith('/')) {
        yield* list(name);
      } else {
        const info = await stat(locate(name)).catch(unlessMissing);
        if (info) yield { name, size: info.size, modified: Math.floor(info.mtimeMs), version: versionOf(info) };
      }
    }
  }

  async function removeEmpty(path: string): Promise<void> {
    try {
      for (; path !== root; path = dirname(path)) await rmdir(path);
    } catch {
      // It still holds something.
    }
  }

  return {
    locate,
    list,
    makeFolder: (name) => void mkdirSync(locate(name), PRIVATE_FOLDER),
    async put(name, content) {
      const path = locate(checkedName(name));
      const draft = join(drafts, newTag());
      await mkdir(drafts, PRIVATE_FOLDER).catch(fail);
      await (swept ??= sweepDrafts(folder));
      const file = await open(draft, 'wx', PRIVATE_FILE).catch(fail);
      try {
        // A fault of the content's source is passed on as it is.
        if (Symbol.asyncIterator in content)
          for await (const chunk of content) await writeAll(file, [chunk]).catch(fail);
        else await writeAll(file, content).catch(fail);
        await file.sync().catch(fail);
        await file.close().catch(fail);
        await publish(draft, path).catch(fail);
      } catch (error) {
        await file.close().finally(() => rm(draft, { force: true }));
        throw error;
      }
    },
    async get(name, range) {
      const path = locate(name);
      return withFile(path, 'r', async (file) => {
        if (!range) return file.readFile();
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(range.length), 0, range.length, range.offset);
        return buffer.subarray(0, bytesRead);
      }).catch((error) => failToRead(error, path));
    },
    async *stream(name) {
      const path = locate(name);
      try {
        yield* createReadStream(path, { highWaterMark: 1 << 18 });
      } catch (error) {
        failToRead(error, path);
      }
    },
    async delete(names) {
      if (names.length === 0) return;
      const paths = names.map((name) => locate(checkedName(name)));
      await beforeDelete();
      for (const path of paths) await unlink(path).catch(unlessMissing);
      for (const parent of new Set(paths.map((path) => dirname(path)))) await removeEmpty(parent);
    },
    async deleteVersion({ name, version }) {
      await beforeDelete();
      try {
        return unlinkVersion(locate(name), version);
      } catch (error) {
        return unlessMissing(error) ?? false;
      }
    },
  };
}
