/** Does the work of the workflow's states: a tick, or the start of a wait. */
import { lambdaHandler } from '../lib/backends/aws/lambda.ts';
import type { ExecutionState } from '../lib/backends/aws/workflow.ts';
import { wakeupsOf, tick } from '../lib/controller/index.ts';
import { billRun } from './billing.ts';
import { reportHealth } from './health.ts';

type ControllerEvent = ExecutionState | { progress: ExecutionState; token: string };

export const handler = lambdaHandler(async (event: ControllerEvent, backend, invocation) => {
  const { metrics, onFault } = invocation;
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
