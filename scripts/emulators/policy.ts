/** Judges calls by the template's IAM policies. */
import { LRUCache } from 'lru-cache';
import { ACCOUNT, type Deployment, type Json, REGION } from './template.ts';

/** The access key that is held to the stack's operator policy. A function's key is its role's logical id. */
export const OPERATOR = 'operator';

export interface Permission {
  action: string;
  resource: string;
}

export interface Call {
  /** The access key. */
  caller: string;
  /** As it is signed: `dynamodb`, `s3`, `sqs`, `states` and so on. */
  service: string;
  operation: string;
  /** The request's parameters. For S3, its `Bucket` and `Key`, or `Keys`. */
  input: Json;
}

const S3_ACTIONS: Record<string, string> = {
  HeadObject: 'GetObject',
  CreateMultipartUpload: 'PutObject',
  UploadPart: 'PutObject',
  CompleteMultipartUpload: 'PutObject',
  DeleteObjects: 'DeleteObject',
  ListObjectsV2: 'ListBucket',
};

export function permissionsFor({ service, operation, input }: Call, deployment: Deployment): Permission[] {
  const arn = (resource: string): string => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;
  const on = (resources: string[], action = operation): Permission[] =>
    resources.map((resource) => ({ action: `${service}:${action}`, resource }));
  switch (service) {
    case 'dynamodb': {
      const tables = input.RequestItems ? Object.keys(input.RequestItems) : [input.TableName];
      return on(tables.map((table) => arn(`table/${table}${input.IndexName ? `/index/${input.IndexName}` : ''}`)));
    }
    case 'sqs':
      return on([arn(String(input.QueueUrl).split('/').pop()!)], operation.replace(/Batch$/, ''));
    case 's3': {
      const keys: string[] = input.Keys ?? [input.Key];
      return on(
        keys.map((key) => `arn:aws:s3:::${input.Bucket}${key ? `/${key}` : ''}`),
        S3_ACTIONS[operation],
      );
    }
    case 'states':
      return on([input.stateMachineArn ?? input.executionArn ?? String(input.taskToken).split('|')[1]]);
    case 'events':
      return on(input.Entries.map((entry: Json) => arn(`event-bus/${entry.EventBusName ?? 'default'}`)));
    case 'secretsmanager':
      return on([input.SecretId.startsWith('arn:') ? input.SecretId : arn(`secret:${input.SecretId}-AbCdEf`)]);
    case 'ssm':
      return on([input.Name.startsWith('arn:') ? input.Name : arn(`parameter/${input.Name.replace(/^\//, '')}`)]);
    default:
      return on([deployment.stackId]);
  }
}

/** In IAM, `*` stands for any text and `?` for one character. */
const regexOf = (pattern: string): RegExp =>
  new RegExp(`^${pattern.replace(/[^\w]/g, (sign) => ({ '*': '.*', '?': '.' })[sign] ?? `\\${sign}`)}$`, 's');

const matches = (patterns: string | string[], text: string): boolean =>
  [patterns].flat().some((pattern) => regexOf(pattern).test(text));

export type Judge = (caller: string, permission: Permission) => boolean;

/** A caller is a role's logical id or ARN, or the operator. Anyone else is an administrator. */
export function judgeOf(deployment: Deployment): Judge {
  const statementsOf = (policies: Json[]): Json[] => policies.flatMap((policy) => policy.PolicyDocument.Statement);
  const policies = deployment.ofType('AWS::IAM::Policy').map(({ properties }) => properties);
  const managed = deployment.ofType('AWS::IAM::ManagedPolicy').map(({ properties }) => properties);
  const statements = new Map([[OPERATOR, statementsOf(managed)]]);
  for (const { id, arn, ref, properties } of deployment.ofType('AWS::IAM::Role')) {
    const attached = [...policies, ...managed].filter((policy) => policy.Roles?.includes(ref));
    const own = statementsOf([...attached, ...(properties.Policies ?? [])]);
    statements.set(id, own).set(arn, own);
  }
  const judge: Judge = (caller, { action, resource }) => {
    const relevant = statements
      .get(caller)
      ?.filter((it) => matches(it.Action, action) && matches(it.Resource, resource));
    if (!relevant) return true;
    // A condition is not evaluated, so it is taken to go against the caller.
    return relevant.some((it) => !it.Condition) && relevant.every((it) => it.Effect === 'Allow');
  };
  // Nearly all calls are a few actions on the table.
  const verdicts = new LRUCache<string, boolean>({ max: 1000 });
  return (caller, permission) => {
    const key = `${caller} ${permission.action} ${permission.resource}`;
    if (!verdicts.has(key)) verdicts.set(key, judge(caller, permission));
    return verdicts.get(key)!;
  };
}
