/** The Step Functions API, over aws-local-stepfunctions. */
import { randomUUID } from 'node:crypto';
import { StateMachine } from 'aws-local-stepfunctions';
import type { Charge } from './bill.ts';
import type { Functions } from './functions.ts';
import { type Answer, errorAnswer, jsonAnswer } from './gateway.ts';
import type { Call } from './policy.ts';
import type { Deployment, Json, Resource } from './template.ts';

function withResolvers<T>() {
  let settle!: { resolve: (value: T) => void; reject: (error: unknown) => void };
  const promise = new Promise<T>((resolve, reject) => (settle = { resolve, reject }));
  return { promise, ...settle };
}

// The emulator needs it, and Node 20 lacks it.
if (!('withResolvers' in Promise)) Object.assign(Promise, { withResolvers });

export interface Execution {
  name: string;
  arn: string;
  input: string;
  status: 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'ABORTED';
  /** Every state that it has entered, in order. */
  states: string[];
  error?: string;
  abort(): void;
}

export interface StateMachines {
  executions: Execution[];
  answer(call: Call): Answer;
}

/**
 * AWS reads a timeout's path from a state's input. The emulator reads it from the parameters, so it is put there. It
 * knows no heartbeats, so their timeout is passed to the task's handler in the same way.
 */
function readDefinition(text: string): Json {
  const definition = JSON.parse(text);
  for (const state of Object.values<Json>(definition.States)) {
    if (!state.TimeoutSecondsPath || !state.Parameters) continue;
    state.Parameters['Timeout.$'] = state.TimeoutSecondsPath;
    state.TimeoutSecondsPath = '$.Timeout';
    if (state.HeartbeatSecondsPath) state.Parameters['Heartbeat.$'] = state.HeartbeatSecondsPath;
  }
  return definition;
}

type Wait = ReturnType<typeof withResolvers<Json>> & { silence?: NodeJS.Timeout };

const taskError = (name: string): Error => Object.assign(new Error(name), { name });

export function startStateMachines(
  deployment: Deployment,
  functions: Functions,
  demand: (caller: string, action: string, resource: string) => void,
  charge: Charge,
): StateMachines {
  const machines = deployment.ofType('AWS::StepFunctions::StateMachine').map((resource) => {
    const definition = readDefinition(resource.properties.DefinitionString);
    // The validator takes seconds to compile its schemas, and the construct's test runs it.
    const runner = new StateMachine(definition, { validationOptions: { noValidate: true } });
    return { ...resource, definition, runner };
  });
  const executions: Execution[] = [];
  const waits = new Map<string, Wait>();

  function run(machine: (typeof machines)[number], name: string, arn: string, input: string): Execution {
    let token = '';
    const endWait = (): void => {
      clearTimeout(waits.get(token)?.silence);
      waits.get(token)?.reject(new Error('The task is over.'));
      waits.delete(token);
      token = `${randomUUID()}|${machine.arn}`;
    };
    const invoke = async (target: string, event: Json): Promise<Json> => {
      demand(machine.properties.RoleArn, 'lambda:InvokeFunction', functions.find(target).arn);
      return functions.invoke(target, event);
    };
    // Only one task runs at a time, so each task ends the wait before it.
    const handlerFor =
      ({ Resource }: Json) =>
      async (input: Json): Promise<Json> => {
        if (execution.status === 'ABORTED') return {};
        if (!Resource.endsWith('lambda:invoke.waitForTaskToken')) {
          endWait();
          return invoke(Resource, input);
        }
        if (input.Heartbeat >= input.Timeout) throw taskError('States.Runtime');
        const wait: Wait = withResolvers<Json>();
        if (input.Heartbeat)
          wait.silence = setTimeout(wait.reject, input.Heartbeat * 1000, taskError('States.HeartbeatTimeout')).unref();
        waits.set(token, wait);
        invoke(input.FunctionName, input.Payload).catch(wait.reject);
        return wait.promise;
      };
    const tasks = Object.entries<Json>(machine.definition.States).filter(([, state]) => state.Type === 'Task');
    const { result, eventLogs, abort } = machine.runner.run(JSON.parse(input), {
      context: {
        Task: {
          get Token() {
            return token;
          },
        },
      },
      overrides: {
        taskResourceLocalHandlers: Object.fromEntries(
          tasks.map(([id, state]) => [id, (input: Json) => Promise.resolve(input).then(handlerFor(state))]),
        ),
      },
    });
    const end = (status: Execution['status'], error?: Error): void => {
      if (execution.status === 'RUNNING') Object.assign(execution, { status, error: error?.message });
      abort();
      endWait();
    };
    const execution: Execution = { name, arn, input, status: 'RUNNING', states: [], abort: () => end('ABORTED') };
    result.then(
      () => end('SUCCEEDED'),
      (error: Error) => end('FAILED', error),
    );
    void (async () => {
      charge({ transitions: 2 });
      for await (const event of eventLogs) {
        if (event.type !== 'StateEntered') continue;
        execution.states.push(event.state.name);
        charge({ transitions: 1 });
      }
    })();
    return execution;
  }

  const refuse = (code: string): Answer => errorAnswer('states', code, code);

  function start({ stateMachineArn, name = randomUUID(), input = '{}' }: Json): Answer {
    const machine = machines.find(({ arn }: Resource) => arn === stateMachineArn);
    if (!machine) return refuse('StateMachineDoesNotExist');
    if (!/^[\w-]{1,80}$/.test(name)) return refuse('InvalidName');
    const executionArn = `${machine.arn.replace(':stateMachine:', ':execution:')}:${name}`;
    const twin = executions.find(({ arn }) => arn === executionArn);
    if (twin && (twin.status !== 'RUNNING' || twin.input !== input)) return refuse('ExecutionAlreadyExists');
    if (!twin) executions.push(run(machine, name, executionArn, input));
    return jsonAnswer({ executionArn, startDate: Date.now() / 1000 });
  }

  return {
    executions,
    answer({ operation, input }) {
      if (operation === 'StartExecution') return start(input);
      if (operation === 'SendTaskSuccess') {
        clearTimeout(waits.get(input.taskToken)?.silence);
        waits.get(input.taskToken)?.resolve(JSON.parse(input.output));
        return waits.delete(input.taskToken) ? jsonAnswer({}) : refuse('TaskTimedOut');
      }
      if (operation === 'SendTaskHeartbeat') {
        waits.get(input.taskToken)?.silence?.refresh();
        return waits.has(input.taskToken) ? jsonAnswer({}) : refuse('TaskTimedOut');
      }
      if (operation !== 'DescribeExecution') return refuse('UnknownOperationException');
      const execution = executions.find(({ arn }) => arn === input.executionArn);
      return execution
        ? jsonAnswer({ executionArn: execution.arn, status: execution.status })
        : refuse('ExecutionDoesNotExist');
    },
  };
}
