/** Checkpoints on a timer, into the job's own folder. */
import { jobFolder, padded, partitions } from '../../backends/layout.ts';
import type { Backend, BlobInfo, Blobs } from '../../backends/ports.ts';
import { collect } from '../../collections.ts';
import { messageOf } from '../../errors.ts';
import { dueHosts } from '../../frontier/hosts.ts';
import { isExclusive, mayFetch, slotsFor, readRun, type Run, updateRun } from '../../run/run.ts';
import { sendTickets } from '../../run/tickets.ts';
import { warn } from '../../run/warnings.ts';
import { OutOfTime } from './out-of-time.ts';
import type { TaskContext, TickTask } from './task.ts';

const RAN_OUT = "A timed checkpoint was abandoned: it could not be finished in the controller's time.";
const GAVE_UP = 'This run takes no more timed checkpoints, as two ran out of time. "gossamer checkpoint" has no limit.';

const folderOf = (job: string): string => `${jobFolder(job)}checkpoints/`;

/** Oldest first. */
export const timedCheckpoints = (blobs: Blobs, job: string): Promise<BlobInfo[]> => collect(blobs.list(folderOf(job)));

const stamp = (backend: Backend, run: Run): Promise<Run> =>
  updateRun(backend, run, (run) => ({ ...run, checkpointedAt: backend.clock.now() }));

/** The tick that would call fetchers again is busy copying files. The next interval counts from here. */
async function goOn(backend: Backend, held: Run): Promise<void> {
  const run = await stamp(backend, held);
  if (!mayFetch(run)) return;
  await sendTickets(backend, run, (await dueHosts(backend.store, run, backend.clock.now(), slotsFor(run))).due);
}

async function take({ backend, run, mustStop }: TaskContext, keep: number): Promise<void> {
  const { blobs, clock } = backend;
  const { writeCheckpoint } = await import('../../checkpoint/write.ts');
  async function* bytesUntilStop(): AsyncGenerator<Buffer> {
    for await (const bytes of writeCheckpoint(backend, run, { onRelease: () => goOn(backend, run) })) {
      if (mustStop()) throw new OutOfTime();
      yield bytes;
    }
  }
  const time = new Date(clock.now()).toISOString().replace(/\D/g, '');
  await blobs.put(`${folderOf(run.job)}${padded(run.run, 5)}-${time}.checkpoint`, bytesUntilStop());
  await blobs.delete((await timedCheckpoints(blobs, run.job)).slice(0, -keep).map(({ name }) => name));
}

async function report(backend: Backend, first: Run, error: unknown): Promise<void> {
  const run = await readRun(backend, first);
  if (!(error instanceof OutOfTime)) return warn(backend, run, [`A timed checkpoint failed: ${messageOf(error)}`]);
  // Ctrl-C also ends a tick, and that is no news to whoever pressed it.
  if (run.asked === 'run') await warn(backend, run, [run.warnings?.includes(RAN_OUT) ? GAVE_UP : RAN_OUT]);
}

export const timedCheckpoint: TickTask = async (context) => {
  const { backend, run, settings } = context;
  const { checkpoints } = settings.job;
  if (!checkpoints || run.asked !== 'run' || run.warnings?.includes(GAVE_UP)) return undefined;
  const since = run.checkpointedAt ?? run.startedAt;
  const wait = since + checkpoints.every - backend.clock.now();
  if (wait > 0) return wait;
  if (context.mustStop()) return 0;
  // Whatever changes the run does so in a session, which brings further ticks.
  if (run.sessions.some(isExclusive)) return undefined;
  const news = await backend.store.query({ partition: partitions.commits(run), from: padded(since), limit: 1 });
  if (news.length === 0) return undefined;

  // Stamped first, so that a checkpoint which kills the controller is not tried again at once.
  await stamp(backend, run);
  await take(context, checkpoints.keep).catch((error: unknown) => report(backend, run, error));
  return 0;
};
