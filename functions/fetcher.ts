/** Takes tickets from the queue and runs their hosts' turns. */
import { setFlagsFromString } from 'node:v8';
import type { SQSEvent } from 'aws-lambda';
import type { AwsBackend } from '../lib/backends/aws/backend.ts';
import { type Invocation, lambdaHandler } from '../lib/backends/aws/lambda.ts';
import {
  BROWSER_VARIABLE,
  browserCapacityOf,
  capacityOf,
  draftBytesOf,
  LIGHT_MEMORY,
} from '../lib/backends/aws/resources.ts';
import type { Ticket } from '../lib/backends/ports.ts';
import { costOf } from '../lib/backends/prices.ts';
import { groupBy } from '../lib/collections.ts';
import { createClient } from '../lib/fetch/client.ts';
import { lookUpWithoutChild } from '../lib/fetch/network/system-lookup.ts';
import { type ServeContext, serveTickets } from '../lib/worker/loop/serve.ts';
import { billRun } from './billing.ts';
import { commitLog } from './commit-log.ts';

/** Less than this waits for the next invocation, so that stale tickets do not crowd the run's record with writes. */
const LEAST_BILL = 0.00001;

/** A light fetcher has time to spare and no room, so V8 collects early and optimises no WebAssembly. */
const SMALL_V8 = ['--heap-growing-percent=20', '--semi-space-growth-factor=1', '--liftoff-only'];
const isLight = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) <= LIGHT_MEMORY;
if (isLight) {
  SMALL_V8.forEach(setFlagsFromString);
  lookUpWithoutChild();
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function serveRun(
  backend: AwsBackend,
  tickets: Ticket[],
  { deadline, megabytes, metrics, onFault }: Invocation,
  share: Pick<ServeContext, 'acknowledge' | 'capacity' | 'draftBytes'>,
): Promise<Ticket[]> {
  const ref = tickets[0]!;
  const isStrained = (): boolean => process.memoryUsage.rss() > 0.8 * megabytes * 2 ** 20;
  const context = { ...share, ...commitLog(metrics, ref.job), deadline, createClient, onFault, isStrained };
  const failed = await serveTickets(backend, tickets, isLight ? { ...context, cpuMs } : context);
  if (costOf(backend.meter.peek()) >= LEAST_BILL) await billRun(backend, ref, onFault);
  return failed;
}

export const handler = lambdaHandler((event: SQSEvent, backend, invocation) =>
  backend.tickets.deliver(event, async (tickets, acknowledge) => {
    const runs = [...groupBy(tickets, ({ job, run }) => `${job} ${run}`).values()];
    const capacity = (process.env[BROWSER_VARIABLE] ? browserCapacityOf : capacityOf)(invocation.megabytes);
    const share = {
      acknowledge,
      capacity: Math.ceil(capacity / runs.length),
      draftBytes: draftBytesOf(invocation.megabytes) / runs.length,
    };
    const serve = (own: Ticket[]): Promise<Ticket[]> => serveRun(backend, own, invocation, share);
    if (runs.length === 1) return serve(tickets);
    return (await Promise.all(runs.map((own) => backend.meter.apart(() => serve(own))))).flat();
  }),
);
