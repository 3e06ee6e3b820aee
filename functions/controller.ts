/** Does the work of the workflow's states: a tick, or the start of a wait. */
import type { AwsBackend } from '../lib/backends/aws/backend.ts';
import { lambdaHandler } from '../lib/backends/aws/lambda.ts';
import type { ExecutionState } from '../lib/backends/aws/workflow.ts';
import { TIMER_RUN } from '../lib/backends/layout.ts';
import { wakeupsOf, tick } from '../lib/controller/index.ts';
import { billRun } from './billing.ts';
import { reportHealth } from './health.ts';

type ControllerEvent = ExecutionState | { progress: ExecutionState; token: string };

/** The workflow of a caller's job between its runs. Nothing wakes it: a new one takes its place. */
async function serveTimer(event: ControllerEvent, backend: AwsBackend): Promise<ExecutionState | void> {
  if ('token' in event) return backend.workflow.park(event.progress, event.token, async () => 0);
  const { tickTimer } = await import('../lib/operations/callers/timer.ts');
  return backend.workflow.step(event, ({ job }) => tickTimer(backend, job));
}

export const handler = lambdaHandler(async (event: ControllerEvent, backend, invocation) => {
  const { metrics, onFault } = invocation;
  if (('token' in event ? event.progress : event).run === TIMER_RUN)
    return serveTimer(event, backend).finally(backend.takeUsage);
  if ('token' in event) {
    await backend.workflow.park(event.progress, event.token, (run) => wakeupsOf(backend, run));
    return billRun(backend, event.progress, onFault);
  }
  const progress = await backend.workflow.step(event, async (run) => {
    const result = await tick(backend, run, invocation);
    return { ...result, busySince: await reportHealth(backend, run, { ...event, ticketed: result.ticketed }, metrics) };
  });
  await billRun(backend, event, onFault);
  return progress;
});
