/** Tick, choose, wait: three transitions a tick. lib/backends/aws/workflow.ts does the work of the states. */
import { Duration, Validations } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import { HANDED_OVER } from '../lib/backends/aws/resources.ts';

const WAITING_STATES = ['NASCENT', 'PREPARING', 'RUNNING', 'EMPTY', 'PAUSING', 'PAUSED', 'CHECKPOINTING', 'STOPPING'];

const TIMEOUTS = [sfn.Errors.TIMEOUT, sfn.Errors.HEARTBEAT_TIMEOUT];

/** Outlasts about half an hour of throttling or faults. */
const RETRY_POLICY = { interval: Duration.seconds(1), maxDelay: Duration.minutes(5), maxAttempts: 14 };

export function createWorkflow(parent: Construct, stateMachineName: string, controller: IFunction): sfn.StateMachine {
  const scope = new Construct(parent, 'Workflow');
  const task = { lambdaFunction: controller, retryOnServiceExceptions: false };
  const stateIs = (state: string): sfn.Condition => sfn.Condition.stringEquals('$.state', state);

  const tick = new LambdaInvoke(scope, 'Tick', { ...task, payloadResponseOnly: true }).addRetry(RETRY_POLICY);
  const choice = new sfn.Choice(scope, 'Which state?')
    .when(stateIs('FINISHED'), new sfn.Succeed(scope, 'FINISHED'))
    .when(stateIs(HANDED_OVER), new sfn.Succeed(scope, 'Continued in a new execution'))
    .when(sfn.Condition.numberEquals('$.waitSeconds', 0), tick)
    .otherwise(new sfn.Fail(scope, 'Unknown state'));

  for (const state of WAITING_STATES) {
    const wait = new LambdaInvoke(scope, state, {
      ...task,
      integrationPattern: sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN,
      payload: sfn.TaskInput.fromObject({ progress: sfn.JsonPath.entirePayload, token: sfn.JsonPath.taskToken }),
      heartbeatTimeout: sfn.Timeout.at('$.waitSeconds'),
      taskTimeout: sfn.Timeout.at('$.timeoutSeconds'),
      resultPath: sfn.JsonPath.DISCARD,
    })
      .addRetry({ errors: TIMEOUTS, maxAttempts: 0 })
      .addRetry(RETRY_POLICY)
      .addCatch(tick, { errors: TIMEOUTS, resultPath: sfn.JsonPath.DISCARD });
    choice.when(stateIs(state), wait.next(tick));
  }

  const definitionBody = sfn.DefinitionBody.fromChainable(tick.next(choice));
  const machine = new sfn.StateMachine(scope, 'StateMachine', { stateMachineName, definitionBody });
  Validations.of(machine).acknowledge(
    { id: 'AwsSolutions-SF1', reason: 'A standard workflow keeps its whole history for 90 days at no charge.' },
    { id: 'AwsSolutions-SF2', reason: 'A trace of a loop that calls one function would add cost and no insight.' },
  );
  return machine;
}
