/** The calls to Step Functions. */
import {
  DescribeExecutionCommand,
  SendTaskHeartbeatCommand,
  SendTaskSuccessCommand,
  SFNClient,
  StartExecutionCommand,
} from '@aws-sdk/client-sfn';
import { Throttled } from '../retries.ts';
import { clientSettings, withLimits } from './clients.ts';
import { nameOf } from './faults.ts';

export interface Executions {
  /** Does nothing if the name has been used. */
  launch(name: string, input: object): Promise<void>;
  /** Both return false if nothing waits on the token any more. */
  wake(token: string): Promise<boolean>;
  heartbeat(token: string): Promise<boolean>;
  health(name: string): Promise<'missing' | 'crashed' | 'sound'>;
}

async function isAwaited(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (['TaskTimedOut', 'TaskDoesNotExist', 'InvalidToken'].includes(nameOf(error))) return false;
    throw error;
  }
}

export function stepFunctions(stateMachineArn: string): Executions {
  const client = withLimits(new SFNClient(clientSettings()));
  const impatient = withLimits(new SFNClient(clientSettings({ maxAttempts: 3 })));
  return {
    async launch(name, input) {
      try {
        await client.send(new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) }));
      } catch (error) {
        if (nameOf(error) !== 'ExecutionAlreadyExists') throw error;
      }
    },
    wake: (taskToken) => isAwaited(client.send(new SendTaskSuccessCommand({ taskToken, output: '{}' }))),
    heartbeat: (taskToken) => isAwaited(impatient.send(new SendTaskHeartbeatCommand({ taskToken }))),
    async health(name) {
      const executionArn = `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
      try {
        const { status } = await impatient.send(new DescribeExecutionCommand({ executionArn }));
        return status === 'RUNNING' || status === 'SUCCEEDED' ? 'sound' : 'crashed';
      } catch (error) {
        if (nameOf(error) === 'ExecutionDoesNotExist') return 'missing';
        // This call has a small quota. Whoever is using it up is asking the same question.
        if (error instanceof Throttled) return 'sound';
        throw error;
      }
    },
  };
}
