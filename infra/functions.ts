import { type Duration, RemovalPolicy, Size, Validations } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  type Code,
  Function as Lambda,
  type FunctionOptions,
  RecursiveLoop,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { BROWSER_VARIABLE, LIGHT_MEMORY } from '../lib/backends/aws/resources.ts';
import type { BrowserSettings } from './browser.ts';
import type { FunctionName } from './bundle.ts';

export interface FunctionSettings {
  code: Partial<Record<FunctionName | 'api', Code>>;
  memorySize: number;
  /** In MB. Only fetchers hold large bodies. */
  disk?: number;
  timeout: Duration;
  retention: RetentionDays;
  environment: Record<string, string>;
}

type Own = Partial<BrowserSettings> & Pick<FunctionOptions, 'reservedConcurrentExecutions'>;
type Shared = Pick<Lambda, 'role' | 'logGroup'> & Own;

function defineFunction(
  scope: Construct,
  id: string,
  name: FunctionName | 'api',
  settings: FunctionSettings,
  shared: Shared,
) {
  const { code, memorySize, disk, timeout, environment } = settings;
  const lambda = new Lambda(scope, id, {
    memorySize,
    ephemeralStorageSize: disk && name === 'fetcher' ? Size.mebibytes(disk) : undefined,
    timeout,
    environment,
    description: `Gossamer's ${name}`,
    code: code[name]!,
    handler: `${name}.handler`,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    // Lambda follows a chain of tickets through every function that sends one, and would cut it at 16.
    recursiveLoop: RecursiveLoop.ALLOW,
    ...shared,
  });
  Validations.of(lambda).acknowledge({ id: 'AwsSolutions-L1', reason: 'The runtime is the one that is tested.' });
  return lambda;
}

export function createFunction(
  scope: Construct,
  name: FunctionName | 'api',
  settings: FunctionSettings,
  own?: Own,
): Lambda {
  const { retention } = settings;
  const id = name[0]!.toUpperCase() + name.slice(1);
  const logGroup = new LogGroup(scope, `${id}Logs`, { retention, removalPolicy: RemovalPolicy.DESTROY });
  // The role that the CDK would make may write to every log group of the account.
  const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  return defineFunction(scope, id, name, settings, { role, logGroup, ...own });
}

/** With these, glibc gives a large buffer's memory back as soon as it is freed, and keeps no spare for each thread. */
const SMALL_MALLOC = { MALLOC_MMAP_THRESHOLD_: '65536', MALLOC_ARENA_MAX: '1' };

/** The fetcher in a small size. It has the same role, so a grant to one holds for both, and the same log. */
export function createLightFetcher(scope: Construct, { role, logGroup }: Lambda, settings: FunctionSettings): Lambda {
  const environment = { ...settings.environment, ...SMALL_MALLOC };
  const light = { ...settings, environment, memorySize: LIGHT_MEMORY };
  return defineFunction(scope, 'LightFetcher', 'fetcher', light, { role, logGroup });
}

/** The fetcher with a browser. It too has the fetcher's role and log. */
export function createBrowserFetcher(
  scope: Construct,
  { role, logGroup }: Lambda,
  settings: FunctionSettings,
  browser: BrowserSettings,
): Lambda {
  const environment = { ...settings.environment, [BROWSER_VARIABLE]: browser.architecture.name };
  return defineFunction(
    scope,
    'BrowserFetcher',
    'fetcher',
    { ...settings, environment },
    { role, logGroup, ...browser },
  );
}
