/** What the functions share: the back end, secrets, a deadline, metering and metrics. */
import { tmpdir } from 'node:os';
import { inspect } from 'node:util';
import type { Context } from 'aws-lambda';
import { GossamerError } from '../../errors.ts';
import { billedGigabytes } from '../prices.ts';
import { type AwsBackend, awsBackend } from './backend.ts';
import {
  BROWSER_VARIABLE,
  CRAWLER_VARIABLE,
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
  type MetricName,
  PLATFORM_LOG_BYTES,
  type Resources,
  RESOURCES_VARIABLE,
  SECRETS_VARIABLE,
  type SecretSource,
} from './resources.ts';
import { createSecretLoader } from './secrets.ts';

/** The share of its time that an invocation keeps back, to finish what it began before the deadline. */
const RESERVE = 0.1;

export type Metrics = Partial<Record<MetricName, number>>;

export interface Invocation {
  /** When to start nothing more. */
  deadline: number;
  megabytes: number;
  /** A sentence for each of the stack's secrets that cannot be read. */
  secretProblems: string[];
  /** Logs one line, with the dollars spent since the last. `fields` are for log queries, and cost no metric. */
  metrics(values: Metrics, fields?: object): void;
  onFault(error: unknown): void;
}

export function openFromEnvironment(): AwsBackend {
  const resources = process.env[RESOURCES_VARIABLE];
  if (!resources) throw new GossamerError('USAGE', `${RESOURCES_VARIABLE} is not set. The Gossamer construct sets it.`);
  // A function has no home folder.
  process.env.XDG_CACHE_HOME = tmpdir();
  return awsBackend(JSON.parse(resources) as Resources);
}

/** CloudWatch's embedded metric format. There is one dimension, since every distinct value is billed. */
function metricLine(values: Metrics, fields?: object): string {
  const Metrics = Object.keys(values).map((Name) => ({ Name }));
  const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [[METRIC_DIMENSION]], Metrics }];
  const dimension = { [METRIC_DIMENSION]: process.env[CRAWLER_VARIABLE] };
  return `${JSON.stringify({ _aws: { Timestamp: Date.now(), CloudWatchMetrics }, ...dimension, ...values, ...fields })}\n`;
}

const gigabytesOf = (megabytes: number): number => billedGigabytes(megabytes, process.env[BROWSER_VARIABLE]);

export function lambdaHandler<Event, Result>(
  handle: (event: Event, backend: AwsBackend, invocation: Invocation) => Promise<Result>,
): (event: Event, context: Context) => Promise<Result> {
  const backend = openFromEnvironment();
  const { meter } = backend;
  const loadSecrets = createSecretLoader(
    JSON.parse(process.env[SECRETS_VARIABLE] ?? '{}') as Record<string, SecretSource>,
  );
  const metrics = (values: Metrics, fields?: object): void => {
    const line = metricLine({ ...values, Dollars: Number(meter.takeDollars().toFixed(9)) }, fields);
    meter.add('logBytes', Buffer.byteLength(line));
    process.stdout.write(line);
  };
  const onFault = (error: unknown): void => {
    const text = inspect(error);
    meter.add('logBytes', text.length);
    console.error(text);
  };
  // Lambda bills for a cold start too.
  meter.add('gbSeconds', process.uptime() * gigabytesOf(Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE ?? 0)));
  return async (event, context) => {
    meter.add('invocations');
    meter.add('logBytes', PLATFORM_LOG_BYTES);
    const megabytes = Number(context.memoryLimitInMB);
    meter.setGigabytes(gigabytesOf(megabytes));
    try {
      const deadline = Date.now() + Math.floor(context.getRemainingTimeInMillis() * (1 - RESERVE));
      const secretProblems = await loadSecrets();
      return await handle(event, backend, { deadline, megabytes, secretProblems, metrics, onFault });
    } finally {
      meter.setGigabytes(0);
    }
  };
}
