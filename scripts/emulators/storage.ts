/** DynamoDB on dynalite, and SQS and S3 on fauxqs. */
import { Agent, type Server } from 'node:http';
import { createRequire } from 'node:module';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildApp } from 'fauxqs';
import { atPort, closeServer, type Emulator, inProcess, listenOnLoopback } from './gateway.ts';
import { type Deployment, type Json, REGION } from './template.ts';

const dynalite = createRequire(import.meta.url)('dynalite') as (options: object) => Server;

const TARGETS = { dynamodb: 'DynamoDB_20120810', sqs: 'AmazonSQS' };

export interface Storage {
  /** By the service's name, as it is signed. */
  emulators: Record<string, Emulator>;
  /** How fauxqs begins a queue's URL. It is only a name: nothing connects to it. */
  queueOrigin: string;
  /** A call of the glue's own, which no policy judges and no record shows. */
  call(service: keyof typeof TARGETS, operation: string, input: Json): Promise<Json>;
  create(deployment: Deployment): Promise<void>;
  dropMessages(deployment: Deployment): Promise<void>;
  /** Deletes every item and object, and the tables that are not the deployment's. */
  empty(deployment: Deployment): Promise<void>;
  stop(): Promise<void>;
}

export async function startStorage(): Promise<Storage> {
  const tables = dynalite({ createTableMs: 0, deleteTableMs: 0 });
  const queuesAndBuckets = buildApp({ logger: false });
  // fauxqs refuses an object over 11 MB, which S3 takes.
  queuesAndBuckets.addContentTypeParser('*', (_request: unknown, body: Readable) => buffer(body));
  await queuesAndBuckets.ready();
  const port = await listenOnLoopback(queuesAndBuckets.server);
  const agent = new Agent({ keepAlive: true });
  const emulators = { dynamodb: inProcess(tables), sqs: atPort(port, agent), s3: atPort(port, agent) };

  const call: Storage['call'] = async (service, operation, input) => {
    const { status, body } = await emulators[service]({
      method: 'POST',
      url: '/',
      headers: {
        'content-type': 'application/x-amz-json-1.0',
        'x-amz-target': `${TARGETS[service]}.${operation}`,
        'x-amz-date': '20000101T000000Z',
        authorization: `AWS4-HMAC-SHA256 Credential=glue/20000101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`,
      },
      body: Buffer.from(JSON.stringify(input)),
    });
    if (status !== 200) throw new Error(`${operation} failed: ${body}`);
    return JSON.parse(String(body));
  };

  const tableNames = async (): Promise<string[]> => (await call('dynamodb', 'ListTables', {})).TableNames;

  async function createTables(deployment: Deployment): Promise<void> {
    for (const { name, properties } of deployment.ofType('AWS::DynamoDB::Table')) {
      await call('dynamodb', 'CreateTable', { ...properties, TableName: name });
    }
  }

  async function emptyBucket(name: string): Promise<void> {
    const { body } = await queuesAndBuckets.inject({ url: `/${name}?list-type=2` });
    const objects = body.match(/<Key>.*?<\/Key>/gs)?.map((key) => `<Object>${key}</Object>`);
    if (!objects) return;
    const payload = `<Delete>${objects.join('')}</Delete>`;
    const headers = { 'content-type': 'application/xml' };
    await queuesAndBuckets.inject({ method: 'POST', url: `/${name}?delete`, headers, payload });
    if ((await queuesAndBuckets.inject({ url: `/${name}?list-type=2` })).body === body) {
      throw new Error(`The bucket ${name} cannot be emptied.`);
    }
    await emptyBucket(name);
  }

  return {
    emulators,
    queueOrigin: `http://sqs.${REGION}.localhost:${port}`,
    call,
    async create(deployment) {
      await createTables(deployment);
      for (const { name, properties } of deployment.ofType('AWS::SQS::Queue')) {
        const attributes = Object.entries(properties).map(([key, value]) => [
          key,
          typeof value === 'string' ? value : JSON.stringify(value),
        ]);
        await call('sqs', 'CreateQueue', { QueueName: name, Attributes: Object.fromEntries(attributes) });
      }
      for (const { name } of deployment.ofType('AWS::S3::Bucket')) {
        await queuesAndBuckets.inject({ method: 'PUT', url: `/${name}` });
      }
    },
    async dropMessages(deployment) {
      for (const { ref } of deployment.ofType('AWS::SQS::Queue')) await call('sqs', 'PurgeQueue', { QueueUrl: ref });
    },
    async empty(deployment) {
      for (const TableName of await tableNames()) await call('dynamodb', 'DeleteTable', { TableName });
      while ((await tableNames()).length > 0) await sleep(5);
      await createTables(deployment);
      for (const { name } of deployment.ofType('AWS::S3::Bucket')) await emptyBucket(name);
    },
    async stop() {
      agent.destroy();
      await queuesAndBuckets.close();
      await closeServer(queuesAndBuckets.server);
    },
  };
}
