/** The HTTP API and MCP, behind a function's URL. */
import { CfnOutput, Duration, Stack, Validations } from 'aws-cdk-lib';
import type { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { type Function as Lambda, FunctionUrlAuthType } from 'aws-cdk-lib/aws-lambda';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import type { Construct } from 'constructs';
import * as agreed from '../lib/backends/aws/resources.ts';
import { GossamerError } from '../lib/errors.ts';
import { allow, type Arns, toCrawl } from './access.ts';
import type { BrowserSettings } from './browser.ts';
import { createFunction, type FunctionSettings } from './functions.ts';

export interface ApiProps {
  /** The most requests at once, which Lambda reserves. The default is 10. An account with a quota of 10 needs `false`, for no cap. */
  concurrency?: number | false;
  /** Dollars a run, for the crawls that callers start. The default is 1. */
  maxCost?: number;
  /** Lets callers reach private and loopback addresses. */
  allowPrivate?: boolean;
  /** A fixed delay after every response, in milliseconds. */
  delay?: number;
}

export interface Api {
  /** Give this to a Firecrawl client. MCP is at `mcp` under it. */
  url: string;
  token: ISecret;
  function: Lambda;
}

const DEFAULT_CONCURRENCY = 10;
/** Someone waits for each page, and a share of the CPU comes with the memory. */
const MEMORY = 1024;
/** A request ends itself after two minutes. */
const TIMEOUT = Duration.seconds(150);
/** It parses what strangers send, so it is given none of the jobs' secrets. */
const OWN_VARIABLES = [agreed.RESOURCES_VARIABLE, agreed.CRAWLER_VARIABLE, agreed.PACE_VARIABLE];

export function checkApi({ concurrency, maxCost, delay }: ApiProps): void {
  const refuse = (name: string, value: unknown, advice: string): never => {
    throw new GossamerError('USAGE', `api.${name} is ${String(value)}. Give ${advice}.`);
  };
  if (typeof concurrency === 'number' && !(Number.isInteger(concurrency) && concurrency >= 1))
    refuse('concurrency', concurrency, 'a whole number, 1 or more, or false');
  if (maxCost !== undefined && !(maxCost > 0)) refuse('maxCost', maxCost, 'dollars, more than 0');
  if (delay !== undefined && !(delay >= 0)) refuse('delay', delay, 'milliseconds');
}

/** Storing a job again drops its former seed list. It can delete nothing else. */
const toServe = (arns: Arns): PolicyStatement[] => [
  ...toCrawl(arns),
  allow(['s3:DeleteObject'], `${arns.bucket}/jobs/*/seeds/*`),
];

/** The first crawler of a stack that has an API gets the plain names. */
function output(scope: Construct, name: string, value: string): void {
  const stack = Stack.of(scope);
  new CfnOutput(stack.node.tryFindChild(name) ? scope : stack, name, { value });
}

export function createApi(
  scope: Construct,
  { concurrency = DEFAULT_CONCURRENCY, ...policy }: ApiProps & { contact?: string },
  settings: FunctionSettings,
  { arns, browser }: { arns: Arns; browser?: BrowserSettings },
): Api {
  const token = new Secret(scope, 'ApiToken', {
    description: "The token of Gossamer's HTTP API and MCP",
    generateSecretString: { excludePunctuation: true, passwordLength: 48 },
  });
  Validations.of(token).acknowledge({
    id: 'AwsSolutions-SMG4',
    reason: 'Clients hold the token in their own settings, so only its owner can say when it may change.',
  });
  const source: agreed.SecretSource = { service: 'secretsmanager', id: token.secretArn };
  const environment = {
    ...Object.fromEntries(Object.entries(settings.environment).filter(([name]) => OWN_VARIABLES.includes(name))),
    ...(browser && { [agreed.BROWSER_VARIABLE]: browser.architecture.name }),
    [agreed.API_VARIABLE]: JSON.stringify(policy),
    [agreed.SECRETS_VARIABLE]: Stack.of(scope).toJsonString({ [agreed.TOKEN_VARIABLE]: source }),
  };
  const own = { ...settings, environment, timeout: TIMEOUT, memorySize: Math.max(MEMORY, settings.memorySize) };
  const lambda = createFunction(scope, 'api', own, {
    ...browser,
    reservedConcurrentExecutions: concurrency || undefined,
  });
  for (const statement of [...toServe(arns), allow(['secretsmanager:GetSecretValue'], token.secretArn)])
    lambda.addToRolePolicy(statement);
  // No existing client signs its requests for IAM, so the function checks the token itself.
  const { url } = lambda.addFunctionUrl({ authType: FunctionUrlAuthType.NONE });
  output(scope, 'ApiUrl', url);
  output(scope, 'ApiTokenSecret', token.secretArn);
  return { url, token, function: lambda };
}
