import { Readable } from 'node:stream';
import { DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import { ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { afterEach, expect, test, vi } from 'vitest';
import { openStack } from '../../lib/backends/aws/index.ts';
import { createSecretLoader } from '../../lib/backends/aws/secrets.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { tick } from '../../lib/controller/lifecycle/tick.ts';
import { parseJob } from '../../lib/job/file.ts';
import { expandSecrets } from '../../lib/job/secrets.ts';
import { sendTickets } from '../../lib/run/tickets.ts';
import { errorAnswer, jsonAnswer } from '../../scripts/emulators/gateway.ts';
import { useBackend } from '../support/backends.ts';
import { createUserTable } from '../support/tables.ts';

// With no poller, tickets stay in the queue.
const it = useBackend('aws', {
  edit: ({ Resources }) => {
    for (const [id, { Type }] of Object.entries(Resources))
      if (Type.endsWith('EventSourceMapping')) delete Resources[id];
  },
});
afterEach(() => {
  it.stack.intercept = undefined;
  vi.unstubAllEnvs();
});

function interceptOnce(operation, answer) {
  it.stack.intercept = (call, proceed) => {
    if (call.operation !== operation) return proceed();
    it.stack.intercept = undefined;
    return answer(call.input, proceed);
  };
}

async function observe(action) {
  it.backend.takeUsage();
  const from = it.stack.requests.length;
  const result = await action();
  return { result, usage: it.backend.takeUsage(), requests: it.stack.requests.slice(from) };
}

test('a conditional write whose answer was lost still succeeds', async () => {
  const key = { partition: 'lost', sort: 'a' };
  interceptOnce('PutItem', (_, proceed) => proceed().then(() => errorAnswer('', 'InternalServerError', '', 500)));
  const { result, requests } = await observe(() => it.backend.store.write([{ ...key, value: 1, expect: null }]));
  expect(requests).toHaveLength(2);
  expect(result).toEqual([(await it.backend.store.get([key]))[0].tag]);
});

test.each([
  ['throttling', 400, 'ThrottlingException', 3000],
  ["a server's errors", 500, 'InternalServerError', 500],
])('many writes outlast %s, and meanwhile hold up no other call', async (_, status, code, ms) => {
  const key = (sort) => ({ partition: `outlast-${status}`, sort: String(sort) });
  let until = Infinity;
  let refused = 0;
  it.stack.intercept = async ({ operation }, proceed) =>
    operation === 'PutItem' && Date.now() < until ? (refused++, errorAnswer('', code, 'Not now.', status)) : proceed();
  const writes = Array.from({ length: 120 }, (_, n) => it.backend.store.write([{ ...key(n), value: n, expect: null }]));
  await vi.waitUntil(() => refused >= 120, 30_000);
  expect(await it.backend.store.get([key(0)])).toEqual([undefined]);
  until = Date.now() + ms;
  expect((await Promise.all(writes)).flat().filter(Boolean)).toHaveLength(120);
});

test('a ticket that stays in flight does not keep its replacement from a fetcher', async () => {
  const backend = { ...it.backend, pace: { ...it.backend.pace, lease: 3000 } };
  const job = parseJob({ seeds: ['https://a.example/'], politeness: { delay: 0 } }, { name: 'stuck', folder: '.' });
  // The test is the controller.
  it.stack.intercept = async ({ service }, proceed) => (service === 'states' ? jsonAnswer({}) : proceed());
  const { run } = await startRun(backend, await saveJob(backend, job));
  const sqs = new SQSClient({
    credentials: { accessKeyId: 'administrator', secretAccessKey: 'local' },
    useQueueUrlAsEndpoint: false,
  });
  const QueueUrl = it.stack.deployment.ofType('AWS::SQS::Queue').find(({ id }) => /^CrawlerTickets/.test(id)).ref;
  async function groupsAfterTick() {
    const { waitMs } = await tick(backend, run, { deadline: Infinity });
    const request = { QueueUrl, MaxNumberOfMessages: 10, MessageSystemAttributeNames: ['MessageGroupId'] };
    const { Messages = [] } = await sqs.send(new ReceiveMessageCommand(request));
    await backend.clock.sleep(waitMs);
    return Messages.filter(({ Body }) => Body.includes('stuck')).map(({ Attributes }) => Attributes.MessageGroupId);
  }
  expect(await groupsAfterTick()).toEqual(['a.example']);
  expect(await groupsAfterTick()).toEqual([expect.stringMatching(/^a\.example~\d+$/)]);
});

test('a run that no light fetcher has taken within a lease is offered to the full ones', async () => {
  const run = { job: 'waiting', run: 1, state: 'RUNNING', asked: 'run', workers: 1, sessions: [] };
  async function queueAfter(ms) {
    const due = [{ sort: 'a.example', value: { due: Date.now() - ms } }];
    return (await observe(() => sendTickets(it.backend, run, due, true))).requests[0].input.QueueUrl;
  }
  expect(await queueAfter(20_000)).toMatch(/CrawlerLightTickets/);
  expect(await queueAfter(50_000)).toMatch(/CrawlerTickets/);
});

test('a secret is read again after a minute, outlasts an outage, and fails only where it is used', async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'administrator');
  let now = 0;
  const sources = { ONE: { service: 'secretsmanager', id: 'a', field: 'key' }, TWO: { service: 'ssm', id: '/b' } };
  const load = createSecretLoader(sources, () => now);
  const loadAt = (time, text) => (vi.stubEnv('a', text), (now = time), load());

  expect(await loadAt(0, '{"key":"old"}')).toEqual([expect.stringMatching(/TWO cannot be read.*ParameterNotFound/)]);
  expect(() => expandSecrets('${TWO}')).toThrow(/from \/b in Parameter Store/);
  vi.stubEnv('/b', 'mended');
  await loadAt(1000, '{"key":"new"}');
  expect(expandSecrets('${ONE} ${TWO}')).toBe('old mended');
  await loadAt(60_000, '{"key":"new"}');
  expect(expandSecrets('${ONE}')).toBe('new');

  it.stack.intercept = async () => errorAnswer('', 'InternalServiceError', 'Not now.');
  expect(await loadAt(200_000, '{"key":"newer"}')).toEqual([]);
  expect(expandSecrets('${ONE}')).toBe('new');
  await expect(createSecretLoader(sources)()).rejects.toThrow('Not now.');

  it.stack.intercept = undefined;
  expect(await loadAt(300_000, 'hush')).toEqual([expect.stringMatching(/\(it is not a JSON object\)\.$/)]);
  expect(() => expandSecrets('${ONE}')).toThrow(/ONE cannot be read/);
});

test('an entry that SQS fails to hide briefly, or to delete, is sent again', async () => {
  const Records = ['a', 'b'].map((host) => ({
    body: JSON.stringify({ job: 'j', run: 1, host }),
    messageId: host,
    receiptHandle: host,
  }));
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'administrator');
  const { tickets } = await openStack(it.stack.stack);
  it.stack.intercept = async ({ input: { Entries } }) =>
    jsonAnswer({
      Successful: Entries.slice(0, 1),
      Failed: Entries.slice(1).map(({ Id }) => ({ Id, SenderFault: false })),
    });
  const { requests } = await observe(() =>
    tickets.deliver({ Records }, (all, acknowledge) => acknowledge(all).then(() => [])),
  );
  expect(requests.map(({ operation, input }) => `${operation} ${input.Entries.map(({ Id }) => Id)}`)).toEqual([
    'ChangeMessageVisibilityBatch a,b',
    'ChangeMessageVisibilityBatch b',
    'DeleteMessageBatch a,b',
    'DeleteMessageBatch b',
  ]);
});

test('unprocessed writes and keys are sent again', async () => {
  const keys = ['a', 'b'].map((sort) => ({ partition: 'unprocessed', sort }));
  interceptOnce('BatchWriteItem', async ({ RequestItems }) => jsonAnswer({ UnprocessedItems: RequestItems }));
  await it.backend.store.write(keys.map((key) => ({ ...key, value: key.sort })));
  interceptOnce('BatchGetItem', async ({ RequestItems }) => jsonAnswer({ UnprocessedKeys: RequestItems }));
  const { result, usage } = await observe(() => it.backend.store.get(keys));
  expect([result.map((item) => item.value), usage.readUnits]).toEqual([['a', 'b'], 2]);
});

test('equal tickets have their own ids, a long host fits its group, and a failed entry is sent again', async () => {
  const ticket = { job: 'j', run: 1, host: `${'a'.repeat(200)}.example` };
  interceptOnce('SendMessageBatch', async () => jsonAnswer({ Successful: [], Failed: [{ Id: '1', Code: 'Busy' }] }));
  const { requests, usage } = await observe(() => it.backend.tickets.send([ticket, ticket]));
  const [[first, second], again] = requests.map(({ input }) => input.Entries);
  expect(first.MessageDeduplicationId).not.toBe(second.MessageDeduplicationId);
  expect(first.MessageGroupId).toMatch(/^[!-~]{1,128}$/);
  expect([second.MessageGroupId, again, usage.queueRequests]).toEqual([first.MessageGroupId, [second], 2]);
});

test('a batch reports only its failed and unreadable messages, and deletes those acknowledged', async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'administrator');
  const { tickets } = await openStack(it.stack.stack);
  const bodies = [...['a', 'a', 'b', 'c'].map((host) => JSON.stringify({ job: 'j', run: 1, host })), 'null', '{'];
  const Records = bodies.map((body, n) => ({ body, messageId: `m${n}`, receiptHandle: `r${n}` }));
  const { result, requests } = await observe(() =>
    tickets.deliver({ Records }, async ([a, b, ...rest], acknowledge) => {
      expect(rest).toHaveLength(1);
      await acknowledge([{ ...a }]);
      return [b, { job: 'j', run: 1, host: 'not in the event' }];
    }),
  );
  expect(result.batchItemFailures.map((failure) => failure.itemIdentifier).sort()).toEqual(['m2', 'm4', 'm5']);
  expect(requests[0].input.Entries.map((entry) => entry.VisibilityTimeout)).toEqual(bodies.map(() => 45));
  expect(requests[1].input.Entries.map((entry) => entry.ReceiptHandle)).toEqual(['r0', 'r1']);
});

test('writes are metered by the KB, with index entries and failed conditions', async () => {
  const units = async (write) =>
    (await observe(() => it.backend.store.write([{ partition: 'billed', sort: 'a', ...write }]))).usage.writeUnits;
  const large = 'x'.repeat(2500);
  expect(await units({ value: 1 })).toBe(1);
  expect(await units({ value: 1, rank: '1' })).toBe(2);
  expect(await units({ value: 2, rank: '1' })).toBe(2);
  expect(await units({ value: 2, rank: '2' })).toBe(3);
  expect(await units({ value: large, rank: '3', expect: null })).toBe(3);
  expect(await units({ value: large })).toBe(4);
  expect(await units({ value: undefined })).toBe(3);
});

test("reads are metered as DynamoDB's emulator bills them", async () => {
  const keys = [10, 5000, 9000].map((size) => ({ partition: 'read', sort: String(size), value: 'x'.repeat(size) }));
  await it.backend.store.write(keys);
  const { usage, requests } = await observe(async () => {
    await it.backend.store.get([...keys, { partition: 'read', sort: 'absent' }]);
    await it.backend.store.get(keys, { stale: true });
    await it.backend.store.query({ partition: 'read', limit: 9 });
  });
  const sdk = await import('@aws-sdk/client-dynamodb');
  let billed = 0;
  for (const { operation, input } of requests) {
    const command = new sdk[`${operation}Command`]({ ...input, ReturnConsumedCapacity: 'TOTAL' });
    billed += [(await new DynamoDBClient().send(command)).ConsumedCapacity].flat()[0].CapacityUnits;
  }
  expect([usage.readUnits, billed]).toEqual([14, 14]);
});

test('a full draft is stored by one request', async () => {
  const { usage } = await observe(() => it.backend.blobs.put('draft', [Buffer.alloc(17_000_000)]));
  expect(usage.blobPuts).toBe(1);
});

test('blobs are metered by the requests that S3 saw', async () => {
  const { usage, requests } = await observe(async () => {
    await it.backend.blobs.put('metered', Readable.from([Buffer.alloc(9_000_000)]));
    await it.backend.blobs.get('metered', { offset: 0, length: 1 });
  });
  expect(requests.map(({ operation }) => operation).join()).toBe(
    'CreateMultipartUpload,UploadPart,UploadPart,CompleteMultipartUpload,GetObject',
  );
  expect(usage).toMatchObject({ blobPuts: 4, blobGets: 1 });
});

test("rows reach a user's table, and the last for a key wins", async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'administrator');
  const backend = await openStack(it.stack.stack);
  await expect(backend.writeUserTable('prices', [{ key: 'a' }])).rejects.toThrow(/prices.*must exist/);
  const client = new DynamoDBClient();
  await createUserTable(client, 'prices');
  const rows = [{ key: 'a', row: { price: 2.5, tags: ['x'], none: undefined } }, { key: 'b', row: {} }, { key: 'b' }];
  await vi.waitFor(() => backend.writeUserTable('prices', rows));
  expect((await client.send(new ScanCommand({ TableName: 'prices' }))).Items).toEqual([
    { key: { S: 'a' }, price: { N: '2.5' }, tags: { L: [{ S: 'x' }] } },
  ]);
});

test('a change of state is published', async () => {
  await it.backend.announce({ job: 'shop', run: 1, state: 'PAUSED' });
  expect(it.stack.events.filter(({ job }) => job === 'shop')).toEqual([{ job: 'shop', run: 1, state: 'PAUSED' }]);
});

test.each([
  ['an unknown stack', 'Other', {}, 'UNKNOWN_STACK', /no stack named Other in us-east-1/],
  ['an unknown crawler', 'Gossamer/Other', {}, 'UNKNOWN_STACK', /--stack Gossamer\/Crawler/],
  ['no credentials', 'Gossamer', { AWS_ACCESS_KEY_ID: undefined }, 'CREDENTIALS', /aws configure/],
  ['no region', 'Gossamer', { AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined }, 'CREDENTIALS', /AWS_REGION/],
  ['a dead endpoint', 'Gossamer', { AWS_ENDPOINT_URL: 'http://127.0.0.1:1' }, 'STORAGE', /127.0.0.1:1/],
  ['a bad pace', 'Gossamer', { GOSSAMER_PACE: '{"lese":1}' }, 'USAGE', /GOSSAMER_PACE/],
])('%s gets one clear message', async (_, name, env, code, message) => {
  const noOtherSource = {
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_WEB_IDENTITY_TOKEN_FILE: undefined,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: undefined,
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: undefined,
  };
  for (const [variable, value] of Object.entries({ ...noOtherSource, ...env })) vi.stubEnv(variable, value);
  await expect(openStack(name)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test('denied access names the policy that is needed', async () => {
  interceptOnce('DescribeStacks', async () => errorAnswer('cloudformation', 'AccessDenied', 'No.', 403));
  await expect(openStack('Gossamer')).rejects.toThrow(/denied access.*operator policy/);
});
