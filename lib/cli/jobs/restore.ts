import { isIP } from 'node:net';
import type { Backend } from '../../backends/ports.ts';
import { type Checkpoint, type CheckpointSource, verifyCheckpoint } from '../../checkpoint/read.ts';
import { restoreCheckpoint } from '../../controller/jobs/restore.ts';
import { GossamerError } from '../../errors.ts';
import { judgeAddress, judgeName, withoutBrackets } from '../../fetch/guard.ts';
import type { Run } from '../../run/run.ts';
import { name as jobName } from '../../job/values.ts';
import { summaryOf } from '../../report/status/summary.ts';
import { readSettings, seedsOf } from '../../seeds/settings.ts';
import { type Flags, suggestion, withBackend } from '../command.ts';
import { print, say } from '../output.ts';
import { fileSource } from '../frontier/file-source.ts';
import { sayHowToGoOn } from '../frontier/going-on.ts';

const notOurs = (address: string): GossamerError =>
  new GossamerError(
    'USAGE',
    `${address} is not in the bucket of a stack given with --stack. Download it, and name the file.`,
  );

function bucketSource({ blobs }: Backend, address: string): CheckpointSource {
  const bucket = blobs.locate('');
  if (!address.startsWith(bucket)) throw notOurs(address);
  return { label: address, open: () => blobs.stream(address.slice(bucket.length)) };
}

/** A laptop trusts its seeds' own hosts, and a stack does not. The first seed speaks for all. */
async function needsPermission(backend: Backend, run: Run): Promise<boolean> {
  const settings = await readSettings(backend, run.job);
  for await (const { url } of seedsOf(backend.blobs, run.job, settings)) {
    const host = withoutBrackets(new URL(url).hostname);
    return !settings.job.scope.allowPrivate && (isIP(host) ? judgeAddress(host) : judgeName(host)) === 'private';
  }
  return false;
}

export async function run(flags: Flags & { name?: string }, file: string): Promise<void> {
  const problem = flags.name === undefined ? undefined : jobName.safeParse(flags.name).error?.issues[0]?.message;
  if (problem) throw new GossamerError('USAGE', `--name cannot be "${flags.name}": ${problem}.`);
  const isInBucket = file.startsWith('s3://');
  if (isInBucket && flags.stack === undefined) throw notOurs(file);
  // Opening a data folder makes it, so a file is checked first.
  const checked: Checkpoint | undefined = isInBucket ? undefined : await verifyCheckpoint(fileSource(file));
  const restore = async (backend: Backend): Promise<void> => {
    const checkpoint = checked ?? (await verifyCheckpoint(bucketSource(backend, file)));
    const run = await restoreCheckpoint(backend, checkpoint, flags.name);
    await print(flags, await summaryOf(backend, run), `Restored ${run.name}. Its run ${run.run} is ${run.state}.`);
    if (flags.stack === undefined || !(await needsPermission(backend, run))) return sayHowToGoOn(backend, flags, run);
    const crawl = suggestion(flags, 'crawl', run.name, '--allow-private');
    say(`Warning: its seeds are private addresses, which a stack would disregard. Go on with: ${crawl}`);
  };
  await withBackend(flags, restore, { create: true });
}
