import { ArnFormat, CfnOutput, Duration, Names, type SecretValue, Stack, Token, Validations } from 'aws-cdk-lib';
import type { Dashboard } from 'aws-cdk-lib/aws-cloudwatch';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { EventBus, type IEventBus, type OnEventOptions, Rule } from 'aws-cdk-lib/aws-events';
import { type IManagedPolicy, ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { Function as Lambda } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import * as agreed from '../lib/backends/aws/resources.ts';
import { GossamerError } from '../lib/errors.ts';
import { allow, type Arns, toControl, toCrawl } from './access.ts';
import { createAlarms } from './alarms.ts';
import { type Api, type ApiProps, checkApi, createApi } from './api.ts';
import { browserOf, type BrowserProps, browserSettings } from './browser.ts';
import { type FunctionName, withCode } from './bundle.ts';
import { createDashboard } from './dashboard.ts';
import { checkEnvironmentSize, plainValues } from './environment.ts';
import { createBrowserFetcher, createFunction, createLightFetcher } from './functions.ts';
import { createGlueTables } from './glue.ts';
import { type SecretReference, secretSources, toReadSecrets } from './secrets.ts';
import { checkSecrets, type JobSettings, collectJobAssets } from './job-assets.ts';
import { createBucket, createQueues, createTable } from './storage.ts';
import { scheduleJobs, storeJobsOnDeploy, addInboxTrigger } from './triggers.ts';
import { createWorkflow } from './workflow.ts';

const TIMEOUT = Duration.minutes(15);

export interface GossamerProps extends JobSettings {
  /** The most fetchers of each size at once, from 2 to 1,000. Each serves many hosts. The default is 4. */
  concurrency?: number;
  /** Each function's memory in MB, which also sets its share of a CPU. The default is 512. The light fetcher has 200. */
  memory?: number;
  /** Each fetcher's temporary storage in MB, which must hold three times the largest body. The default is 512. */
  disk?: number;
  /** Adds a fetcher with a browser. The default is to add one if a job in `jobs` renders. */
  browser?: boolean | BrowserProps;
  /** Adds the HTTP API and MCP behind a function's URL, with a generated token. The default is false. */
  api?: boolean | ApiProps;
  /** Days for which the functions' logs are kept. The default is 30. */
  retention?: RetentionDays;
  /** Where alarms are mailed. */
  alarmEmail?: string;
  /** Where the functions read each `${NAME}` of the job files as they run: in Secrets Manager or Parameter Store. */
  secrets?: Record<string, SecretReference>;
  /** Values of `${NAME}` that are set at deployment, and show in the functions' configuration. */
  environment?: Record<string, string | SecretValue>;
}

function checkRange(name: string, value: number, least: number, most: number): void {
  if (Token.isUnresolved(value) || (Number.isInteger(value) && value >= least && value <= most)) return;
  throw new GossamerError('USAGE', `${name} is ${value}. Give a whole number from ${least} to ${most}.`);
}

function checkProps({ api, browser, concurrency, memory, disk, retention, alarmEmail }: GossamerProps): void {
  if (typeof api === 'object') checkApi(api);
  if (concurrency !== undefined) checkRange('concurrency', concurrency, 2, 1000);
  if (memory !== undefined) checkRange('memory', memory, 256, 10_240);
  if (disk !== undefined) checkRange('disk', disk, 512, 10_240);
  if (typeof browser === 'object' && browser.memory !== undefined)
    checkRange('browser.memory', browser.memory, 1024, 10_240);
  const days = Object.values(RetentionDays).filter((value) => typeof value === 'number');
  if (retention !== undefined && !days.includes(retention)) {
    throw new GossamerError('USAGE', `retention is ${retention}. CloudWatch takes these days: ${days.join(', ')}.`);
  }
  if (alarmEmail && !Token.isUnresolved(alarmEmail) && !/^[^\s@]+@[^\s@]+$/.test(alarmEmail)) {
    throw new GossamerError('USAGE', `alarmEmail is "${alarmEmail}". Give an email address.`);
  }
}

/** A whole crawler. `gossamer --stack NAME` finds it in whichever stack holds it. */
export class Gossamer extends Construct {
  /** Segments, exports and the seed inbox. It outlives the stack. */
  readonly bucket: IBucket;
  /** Jobs and their frontiers. It outlives the stack. */
  readonly table: ITable;
  /** Carries an event for each change of a run's state. */
  readonly events: IEventBus;
  readonly alarms: ITopic;
  readonly dashboard: Dashboard;
  /** All that the command line needs, to attach to a user or role. */
  readonly operatorPolicy: IManagedPolicy;
  /** For granting what your own modules need. */
  readonly functions: Record<FunctionName | 'lightFetcher', Lambda> & { browserFetcher?: Lambda };
  /** Present with the prop `api`. */
  readonly api?: Api;

  constructor(scope: Construct, id: string, props: GossamerProps = {}) {
    super(scope, id);
    checkProps(props);
    const { concurrency = agreed.DEFAULT_CONCURRENCY, memory = agreed.DEFAULT_MEMORY } = props;
    const { retention = RetentionDays.ONE_MONTH, environment = {} } = props;
    const assets = collectJobAssets(props);
    const secrets = secretSources(props.secrets ?? {}, environment);
    checkSecrets(assets.jobs, Object.keys({ ...environment, ...secrets }));

    const browser = browserOf(props, assets.jobs);

    const stack = Stack.of(this);
    const bucket = (this.bucket = createBucket(this));
    this.table = createTable(this);
    this.events = new EventBus(this, 'Events');
    const queues = createQueues(this, TIMEOUT, browser !== undefined);
    const { queue, lightQueue, browserQueue } = queues;

    // The workflow and the controller each need the other's ARN, so the workflow's is settled first.
    const crawler = Names.uniqueResourceName(this, { maxLength: 64, separator: '-', allowedSpecialCharacters: '-' });
    const statesArn = (resource: string, resourceName: string): string =>
      stack.formatArn({ service: 'states', resource, resourceName, arnFormat: ArnFormat.COLON_RESOURCE_NAME });
    const arns: Arns = {
      table: this.table.tableArn,
      bucket: bucket.bucketArn,
      queues: [queue, lightQueue, browserQueue].flatMap((one) => one?.queueArn ?? []),
      stateMachine: statesArn('stateMachine', crawler),
      executions: statesArn('execution', `${crawler}:*`),
      eventBus: this.events.eventBusArn,
    };
    const variables = plainValues(environment);
    if (Object.keys(secrets).length > 0) variables[agreed.SECRETS_VARIABLE] = JSON.stringify(secrets);
    const resources = stack.toJsonString({
      table: this.table.tableName,
      bucket: bucket.bucketName,
      queueUrl: queue.queueUrl,
      lightQueueUrl: lightQueue.queueUrl,
      browserQueueUrl: browserQueue?.queueUrl,
      stateMachineArn: arns.stateMachine,
      eventBus: this.events.eventBusName,
      maxCost: props.maxCost ?? agreed.DEFAULT_MAX_COST,
      pace: variables[agreed.PACE_VARIABLE],
    } satisfies agreed.Resources);

    Object.assign(variables, { [agreed.RESOURCES_VARIABLE]: resources, [agreed.CRAWLER_VARIABLE]: crawler });
    checkEnvironmentSize(variables);

    const rendering = browser && browserSettings(this, browser);
    const { api, ...functions } = withCode(assets, Boolean(props.api), (code) => {
      const settings = {
        code,
        memorySize: memory,
        disk: props.disk,
        timeout: TIMEOUT,
        retention,
        environment: variables,
      };
      const create = (name: FunctionName): Lambda => createFunction(this, name, settings);
      const full = { trigger: create('trigger'), fetcher: create('fetcher'), controller: create('controller') };
      return {
        ...full,
        lightFetcher: createLightFetcher(this, full.fetcher, settings),
        ...(rendering && { browserFetcher: createBrowserFetcher(this, full.fetcher, settings, rendering) }),
        api:
          code.api &&
          createApi(this, { ...(props.api === true ? {} : props.api), contact: props.contact }, settings, {
            arns,
            browser: rendering,
          }),
      };
    });
    this.functions = functions;
    this.api = api;
    const { trigger, fetcher, lightFetcher, controller } = this.functions;

    const sinkTables = assets.jobs
      .flatMap((job) => job.sinks.flatMap((sink) => (sink.type === 'dynamodb' ? [sink.table] : [])))
      .map((resourceName) => stack.formatArn({ service: 'dynamodb', resource: 'table', resourceName }));
    const toDeliver = sinkTables.length > 0 ? [allow(['dynamodb:BatchWriteItem'], ...new Set(sinkTables))] : [];
    const toSteer = [...toCrawl(arns), ...toControl(arns)];
    for (const statement of toCrawl(arns)) fetcher.addToRolePolicy(statement);
    for (const statement of toSteer) trigger.addToRolePolicy(statement);
    for (const statement of [...toSteer, ...toDeliver]) controller.addToRolePolicy(statement);
    for (const statement of toReadSecrets(stack, Object.values(secrets)))
      for (const lambda of [trigger, fetcher, controller]) lambda.addToRolePolicy(statement);
    this.operatorPolicy = new ManagedPolicy(this, 'OperatorPolicy', {
      statements: [
        ...toSteer,
        ...toDeliver,
        allow(['cloudformation:DescribeStacks'], stack.stackId),
        ...(api ? [allow(['secretsmanager:GetSecretValue'], api.token.secretArn)] : []),
      ],
    });

    const polling = { batchSize: 10, maxConcurrency: concurrency, reportBatchItemFailures: true };
    fetcher.addEventSource(new SqsEventSource(queue, polling));
    lightFetcher.addEventSource(new SqsEventSource(lightQueue, polling));
    if (browserQueue) this.functions.browserFetcher!.addEventSource(new SqsEventSource(browserQueue, polling));
    const workflow = createWorkflow(this, crawler, controller);
    const schedules = scheduleJobs(this, crawler, trigger, assets.jobs);
    schedules.node.addDependency(storeJobsOnDeploy(this, trigger, [workflow]));
    addInboxTrigger(bucket, trigger);
    const watched = { crawler, workflow, table: this.table, ...queues, ...this.functions };
    const { topic, alarms } = createAlarms(this, watched, props.alarmEmail);
    this.alarms = topic;
    this.dashboard = createDashboard(this, watched, alarms);

    const path = this.node.path.slice(stack.node.path.length + 1);
    new CfnOutput(this, 'Resources', { description: agreed.OUTPUT_DESCRIPTION + path, value: resources });
    new CfnOutput(this, 'Inbox', { value: bucket.s3UrlForObject('inbox/') });
    new CfnOutput(this, 'AthenaDatabase', { value: createGlueTables(this, crawler, bucket) });
    new CfnOutput(this, 'Operator', { value: this.operatorPolicy.managedPolicyArn });
    Validations.of(this).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason:
        "The only wildcards are this bucket's objects, this workflow's executions, the controller's versions, " +
        'and the keys of the secrets, which are usable only through the service that keeps them.',
    });
  }

  /** A rule that matches each change of a run's state. Its detail is `{job, run, state, exit, reason}`. */
  onStateChange(id: string, { target, ...options }: OnEventOptions = {}): Rule {
    const rule = new Rule(this, id, { ...options, eventBus: this.events, targets: target && [target] });
    rule.addEventPattern({ source: [agreed.EVENT_SOURCE], detailType: [agreed.STATE_CHANGE] });
    return rule;
  }
}
