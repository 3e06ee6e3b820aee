/** Exactly the calls that the AWS back end makes. The emulated stack denies any other. */
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { RANK_INDEX } from '../lib/backends/aws/resources.ts';

export interface Arns {
  table: string;
  bucket: string;
  queues: string[];
  stateMachine: string;
  executions: string;
  eventBus: string;
}

export const allow = (actions: string[], ...resources: string[]): PolicyStatement =>
  new PolicyStatement({ actions, resources });

export const toCrawl = (arns: Arns): PolicyStatement[] => [
  allow(
    ['BatchGetItem', 'BatchWriteItem', 'DeleteItem', 'PutItem', 'Query'].map((action) => `dynamodb:${action}`),
    arns.table,
  ),
  allow(['dynamodb:Query'], `${arns.table}/index/${RANK_INDEX}`),
  allow(['s3:GetObject', 's3:PutObject', 's3:AbortMultipartUpload'], `${arns.bucket}/*`),
  // Without this, S3 calls a missing object forbidden.
  allow(['s3:ListBucket'], arns.bucket),
  allow(['sqs:SendMessage'], ...arns.queues),
  allow(['states:StartExecution', 'states:SendTaskSuccess', 'states:SendTaskHeartbeat'], arns.stateMachine),
  allow(['states:DescribeExecution'], arns.executions),
  allow(['events:PutEvents'], arns.eventBus),
];

/** The fetcher, which parses what strangers send, does without this. */
export const toControl = (arns: Arns): PolicyStatement[] => [allow(['s3:DeleteObject'], `${arns.bucket}/*`)];
