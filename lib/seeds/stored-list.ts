/** Reads a stored seed list. One that is damaged costs only the seeds on its damaged lines. */
import { createHash } from 'node:crypto';
import { codeOf } from '../errors.ts';
import { templateOfSeed } from '../job/request.ts';
import type { Job } from '../job/schema.ts';
import { seedText } from '../job/seed.ts';
import { createIdentity } from '../scope/url.ts';
import type { Seed } from './seed.ts';

/** What a job's settings say of its list. */
export interface ListSettings {
  revision: number;
  job: Job;
  seeds: {
    name: string;
    count: number;
    digest: string;
    /** The CRC-32 of the roots. Earlier releases stored none. */
    rootsSum?: number;
    /** The seeds that the list before had lost to damage. */
    lost?: number;
  };
}

export interface ListOptions {
  /** Hears at the end of a damaged list how many of its seeds could not be read. */
  onDamage?(lost: number): void;
  /** Later revisions delete a list, so only a reader that checks the revision afterwards may take that for damage. */
  mayBeMissing?: boolean;
}

const keyOf = ({ url, request }: Seed): string => `${url} ${request?.body ?? ''}`;

/** The URLs that the definition itself writes out. A bare name may be a seed file's. */
function writtenSeeds({ job, revision }: ListSettings): Map<string, Seed> {
  const identify = createIdentity(job);
  const seeds = job.seeds.flatMap((entry): Seed[] => {
    const url = /^https?:\/\//i.test(seedText(entry)) && identify(seedText(entry))?.url;
    return url ? [{ url, since: revision, defined: true, request: templateOfSeed(entry) }] : [];
  });
  return new Map(seeds.map((seed) => [keyOf(seed), seed]));
}

function seedOn(line: string): Seed | undefined {
  try {
    const seed = JSON.parse(line) as Seed;
    return /^https?:\/\/[!-~]+$/.test(seed.url) && URL.canParse(seed.url) && seed.since ? seed : undefined;
  } catch {
    return undefined;
  }
}

export async function* readList(
  content: AsyncIterable<Buffer>,
  settings: ListSettings,
  { onDamage, mayBeMissing }: ListOptions = {},
): AsyncGenerator<Seed> {
  const [decoder, digest, unread] = [new TextDecoder(), createHash('sha1'), writtenSeeds(settings)];
  let [rest, count, isMissing] = ['', 0, false];
  try {
    for await (const chunk of content) {
      digest.update(chunk);
      const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
      rest = lines.pop()!;
      for (const seed of lines.flatMap((line) => seedOn(line) ?? [])) {
        if (unread.size > 0) unread.delete(keyOf(seed));
        count += Number(!seed.removed);
        yield seed;
      }
    }
  } catch (error) {
    isMissing = codeOf(error) === 'NOT_FOUND';
    if (!isMissing || !mayBeMissing) throw error;
  }
  if (!isMissing && digest.digest('base64url') === settings.seeds.digest) return;
  yield* unread.values();
  onDamage?.(Math.max(0, settings.seeds.count - count - unread.size));
}
