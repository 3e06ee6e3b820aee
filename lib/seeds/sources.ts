/** The seeds in a file, as a job reads it: a list or table of URLs or, for a discovery job, traffic records. */
import { createReadStream } from 'node:fs';
import { GossamerError, messageOf } from '../errors.ts';
import type { Job } from '../job/schema.ts';
import { readSeedFile, type SeedLine } from './file.ts';
import type { Seed } from './seed.ts';
import { readTraffic } from './traffic.ts';

export interface SeedFile {
  /** What messages and a seed's source call it. */
  name: string;
  /** From its start, each time. */
  content(): AsyncIterable<Buffer>;
}

export type SeedProblem = { file: string } & Extract<SeedLine, { problem: string }>;

export type OnProblem = (problem: SeedProblem) => void;

export const problemText = ({ file, line, text, problem }: SeedProblem): string =>
  `${file}:${line}: ${problem}${text && `: ${text}`}`;

export const fileOnDisk = (name: string, path = name): SeedFile => ({
  name,
  async *content() {
    try {
      yield* createReadStream(path);
    } catch (cause) {
      const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
      throw new GossamerError('BAD_FILE', isMissing ? 'There is no such file.' : messageOf(cause), { cause });
    }
  },
});

/** A fault of the storage that holds the file is not the file's, and is passed on as it is. */
function named(error: unknown, file: SeedFile): unknown {
  if (!(error instanceof GossamerError && error.code === 'BAD_FILE')) return error;
  return new GossamerError('BAD_FILE', `Cannot read the seeds in ${file.name}: ${error.message}`, { cause: error });
}

export async function* listedSeeds(file: SeedFile, onProblem?: OnProblem): AsyncGenerator<Seed> {
  try {
    for await (const line of readSeedFile(file.content())) {
      if ('url' in line) yield { url: line.url };
      else onProblem?.({ file: file.name, ...line });
    }
  } catch (error) {
    throw named(error, file);
  }
}

export async function* trafficSeeds(file: SeedFile, domains: string[]): AsyncGenerator<Seed> {
  try {
    for await (const { url, line } of readTraffic(file.content(), domains))
      yield { url, source: `${file.name}:${line}` };
  } catch (error) {
    throw named(error, file);
  }
}

/** The seeds of a file that an operator hands to a job. A file that has none is refused. */
export async function* importedSeeds({ discover }: Job, file: SeedFile, onProblem?: OnProblem): AsyncGenerator<Seed> {
  let any = false;
  for await (const seed of discover ? trafficSeeds(file, discover.domains) : listedSeeds(file, onProblem)) {
    any = true;
    yield { source: file.name, ...seed };
  }
  if (any) return;
  throw new GossamerError(
    'BAD_FILE',
    discover
      ? `There is no host under ${discover.domains.join(' or ')} in ${file.name}. Check discover.domains.`
      : `There is no usable URL in ${file.name}. Give one URL a line.`,
  );
}
