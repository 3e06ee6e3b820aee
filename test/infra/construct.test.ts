import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import validate from 'asl-validator';
import { App, SecretValue, Stack, Validations } from 'aws-cdk-lib';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Construct } from 'constructs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Gossamer } from '../../infra/construct.ts';
import { judgeOf } from '../../scripts/emulators/policy.ts';
import { deploymentOf } from '../../scripts/emulators/template.ts';

const scratch = mkdtempSync(join(tmpdir(), 'gossamer-infra-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, 'jobs-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o600 });
  }
  return folder;
}

const SEED = 'seeds: [https://shop.example/]\n';
const outdir = join(scratch, 'out');
let template, deployment;
const all = (type) => deployment.ofType(type).map(({ properties }) => properties);
const lambda = (name) => all('AWS::Lambda::Function').find(({ Handler }) => Handler === `${name}.handler`);

// Synthesis throws if cdk-nag finds anything that is not acknowledged.
beforeAll(() => {
  const folder = folderOf({
    'jobs/shop.yaml': `seeds: [lists/a.txt, ../b.txt]
schedule: every 6 hours
valves: [valve.ts]
fetch: { headers: { X-Token: '\${TOKEN}' } }
sinks: [{ type: dynamodb, table: prices }]`,
    'jobs/off.yaml': `${SEED}schedule: 0 3 * * *\ntimezone: Europe/Paris\nenabled: false\nlimits: { cost: 2 }`,
    'jobs/manual.yaml': SEED,
    'jobs/lists/a.txt': 'a.example',
    'jobs/valve.ts': 'export default (page: unknown) => "valve ran";',
    'b.txt': 'b.example',
  });
  const app = new App({ outdir });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const stack = new Stack(app, 'Theirs');
  const crawler = new Gossamer(new Construct(stack, 'Data'), 'Crawler', {
    jobs: join(folder, 'jobs'),
    contact: 'me@example.com',
    alarmEmail: 'me@example.com',
    api: true,
    environment: { TOKEN: SecretValue.secretsManager('SHOP_TOKEN') },
    secrets: {
      PASSWORD: 'wiki/login#password',
      COOKIES: 'ssm:/wiki/cookies',
      FAR: 'arn:aws:secretsmanager:eu-west-1:111111111111:secret:far-AbCdEf',
      KEY: Secret.fromSecretNameV2(stack, 'Key', 'key'),
      HOOK: StringParameter.fromSecureStringParameterAttributes(stack, 'Hook', { parameterName: '/hook' }),
    },
  });
  crawler.onStateChange('Changes');
  template = app.synth().getStackByName('Theirs').template;
  vi.stubEnv('SHOP_TOKEN', 'hush');
  deployment = deploymentOf(template, 'Theirs', 'http://127.0.0.1:1');
});

test("the API is capped, names its address, and has neither the jobs' secrets nor the right to delete pages", () => {
  const { Environment, Role, ReservedConcurrentExecutions } = lambda('api');
  expect([ReservedConcurrentExecutions, Object.keys(template.Outputs)]).toEqual([
    10,
    expect.arrayContaining(['ApiUrl']),
  ]);
  expect(JSON.stringify(Environment)).not.toMatch(/hush|wiki|allowPrivate/);
  const may = (action, resource) => judgeOf(deployment)(Role, { action, resource });
  const [bucket, token] = ['AWS::S3::Bucket', 'AWS::SecretsManager::Secret'].map(
    (type) => deployment.ofType(type)[0].arn,
  );
  expect(['seeds/a', 'warc/a'].map((name) => may('s3:DeleteObject', `${bucket}/jobs/a/${name}`))).toEqual([
    true,
    false,
  ]);
  const secrets = [token, 'arn:aws:secretsmanager:eu-west-1:111111111111:secret:far-AbCdEf'];
  expect(secrets.map((arn) => may('secretsmanager:GetSecretValue', arn))).toEqual([true, false]);
});

test('each job with a schedule gets one, disabled if the job is', () => {
  expect(all('AWS::Scheduler::Schedule')).toMatchObject([
    { State: 'DISABLED', ScheduleExpression: 'cron(0 3 * * ? *)', ScheduleExpressionTimezone: 'Europe/Paris' },
    { State: 'ENABLED', ScheduleExpression: 'rate(6 hours)' },
  ]);
});

test('jobs ship with a contact, a cost cap, their files and their modules, and no path of this machine', () => {
  const read = (name, ...path) =>
    readFileSync(join(outdir, `asset.${lambda(name).Code.S3Key.slice(0, -4)}`, ...path), 'utf8');
  const jobs = JSON.parse(read('trigger', 'jobs.json'));
  expect(jobs.map((job) => `${job.name} ${job.contact} ${job.limits.cost}`)).toEqual([
    'manual me@example.com 10',
    'off me@example.com 2',
    'shop me@example.com 10',
  ]);
  expect(jobs[2].seeds.map((seed) => read('trigger', 'files/shop', seed))).toEqual(['a.example', 'b.example']);
  expect(JSON.parse(read('trigger', 'modules.json'))[jobs[2].valves[0].module]).toContain('valve ran');
  expect(JSON.stringify(jobs)).not.toContain(scratch);
  expect(readdirSync(outdir).filter((name) => name.endsWith('.template.json'))).toHaveLength(1);
});

test('Lambda may read a seed file that only its owner could', () => {
  const bundle = join(outdir, `asset.${lambda('trigger').Code.S3Key.slice(0, -4)}`);
  expect(statSync(join(bundle, 'files/shop/lists/a.txt')).mode & 0o444).toBe(0o444);
});

test('the table and the bucket outlive the stack, and the bucket is private', () => {
  const kept = Object.values(template.Resources).filter(({ DeletionPolicy }) => DeletionPolicy?.startsWith('Retain'));
  expect(kept.map(({ Type }) => Type).sort()).toEqual(['AWS::DynamoDB::Table', 'AWS::S3::Bucket']);
  expect(Object.values(all('AWS::S3::Bucket')[0].PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
});

test('a first deployment that fails after it has stored the jobs can roll back', () => {
  const bucket = Object.values(template.Resources).find(({ Type }) => Type === 'AWS::S3::Bucket');
  expect(bucket.DeletionPolicy).toBe('Retain');
});

test("by default the fetchers leave room for the controller and the trigger in a new account's quota", () => {
  const [full, light] = all('AWS::Lambda::EventSourceMapping').map(({ ScalingConfig }) => ScalingConfig);
  expect(full.MaximumConcurrency + light.MaximumConcurrency + 2).toBeLessThanOrEqual(10);
});

test('the functions may read the secrets that are named and no other, and the operator none', () => {
  const judge = judgeOf(deployment);
  const here = 'us-east-1:000000000000';
  const readable = (caller) =>
    [
      `secretsmanager:${here}:secret:wiki/login-XyZ123`,
      `secretsmanager:${here}:secret:wiki/login-admin-XyZ123`,
      `secretsmanager:${here}:secret:key-XyZ123`,
      'secretsmanager:eu-west-1:111111111111:secret:far-AbCdEf',
      `ssm:${here}:parameter/wiki/cookies`,
      `ssm:${here}:parameter/wiki/other`,
      `ssm:${here}:parameter/hook`,
    ].map((arn) => {
      const action = arn.startsWith('ssm') ? 'ssm:GetParameter' : 'secretsmanager:GetSecretValue';
      return Number(judge(caller, { action, resource: `arn:aws:${arn}` }));
    });
  for (const name of ['fetcher', 'controller']) expect(readable(lambda(name).Role)).toEqual([1, 0, 1, 1, 1, 0, 1]);
  expect(readable('operator')).not.toContain(1);
  expect(JSON.parse(lambda('fetcher').Environment.Variables.GOSSAMER_SECRETS)).toMatchObject({
    PASSWORD: { service: 'secretsmanager', id: 'wiki/login', field: 'password' },
    KEY: { service: 'secretsmanager', id: `arn:aws:secretsmanager:${here}:secret:key` },
    HOOK: { service: 'ssm', id: `arn:aws:ssm:${here}:parameter/hook` },
  });
});

test('the fetcher is set up as SQS and Lambda need', () => {
  expect(lambda('fetcher')).toMatchObject({
    RecursiveLoop: 'Allow',
    Timeout: 900,
    MemorySize: 512,
    Runtime: 'nodejs24.x',
  });
  expect(all('AWS::SQS::Queue').find((queue) => queue.RedrivePolicy)).toMatchObject({
    VisibilityTimeout: 5400,
    DeduplicationScope: 'messageGroup',
    FifoThroughputLimit: 'perMessageGroupId',
  });
  expect(all('AWS::Lambda::EventSourceMapping')).toMatchObject(
    Array(2).fill({ FunctionResponseTypes: ['ReportBatchItemFailures'], ScalingConfig: { MaximumConcurrency: 4 } }),
  );
});

test('a secret in `environment` reaches the functions without being in the template', () => {
  expect(lambda('fetcher').Environment.Variables.TOKEN).toBe('hush');
  expect(JSON.stringify(template)).not.toContain('hush');
});

test("the controller and the operator may write to a sink's table and no other, and the fetcher may delete no blob", () => {
  const may = (name, action, resource) => judgeOf(deployment)(lambda(name).Role, { action, resource });
  const tables = 'arn:aws:dynamodb:us-east-1:000000000000:table';
  expect(may('controller', 'dynamodb:BatchWriteItem', `${tables}/prices`)).toBe(true);
  expect(may('controller', 'dynamodb:BatchWriteItem', `${tables}/payroll`)).toBe(false);
  const mayDeliver = (table) =>
    judgeOf(deployment)('operator', { action: 'dynamodb:BatchWriteItem', resource: `${tables}/${table}` });
  expect(['prices', 'payroll'].map(mayDeliver)).toEqual([true, false]);
  expect(may('fetcher', 's3:DeleteObject', `${deployment.ofType('AWS::S3::Bucket')[0].arn}/a`)).toBe(false);
});

test('the state machine is valid, and has a state for each state of a run', () => {
  const definition = JSON.parse(all('AWS::StepFunctions::StateMachine')[0].DefinitionString);
  expect(validate(definition).errorsText()).toBe('');
  expect(Object.keys(definition.States)).toEqual(
    expect.arrayContaining(['PREPARING', 'RUNNING', 'PAUSED', 'FINISHED']),
  );
});

test('no resource depends on itself, which CloudFormation would refuse', async () => {
  const { Template } = await import('aws-cdk-lib/assertions');
  expect(() => Template.fromJSON(template)).not.toThrow();
});

test.each([
  ['a missing contact', { 'a.yaml': SEED }, { contact: undefined }, /a\.yaml has no contact/],
  ['a bad contact', {}, { contact: 'me' }, /neither an email/],
  ['a bad job file', { 'a.yaml': `${SEED}shedule: daily` }, {}, /a\.yaml[^]*schedule/],
  ['two jobs of one name', { 'a.yaml': SEED, 'a.yml': SEED }, {}, /both the job a/],
  ['a missing secret', { 'a.yaml': `${SEED}fetch: { headers: { X: '\${KEY}' } }` }, {}, /secrets=KEY/],
  [
    "a login's missing secret",
    { 'a.yaml': `${SEED}login: { url: 'https://shop.example/in', fields: { pass: '\${PASS}' } }` },
    {},
    /secrets=PASS/,
  ],
  [
    "a chat sink's missing secret",
    { 'a.yaml': `${SEED}sinks: [{ type: slack, url: '\${CHAT}' }]` },
    {},
    /secrets=CHAT/,
  ],
  ['a secret given by its value', {}, { secrets: { KEY: 'pass word!' } }, /KEY does not say where/],
  ['a name given twice', {}, { secrets: { KEY: 'key' }, environment: { KEY: 'a' } }, /KEY is in both/],
  ['an environment over 4 KB', {}, { environment: { A: 'a', JAR: 'é'.repeat(1900) } }, /allows 4096.*is JAR/],
  [
    'a seed file with no usable line',
    { 'a.yaml': 'seeds: [a.txt]', 'a.txt': 'not a URL\n' },
    {},
    /job a cannot be deployed.*no usable URL in a\.txt/,
  ],
  ['a concurrency of 1', {}, { concurrency: 1 }, /from 2 to 1000/],
  ['a retention that CloudWatch lacks', {}, { retention: 10 }, /takes these days/],
])('%s fails synthesis', (_, files, props, message) => {
  const stack = new Stack(new App({ outdir: join(scratch, 'refused') }), 'Stack');
  expect(() => new Gossamer(stack, 'Crawler', { jobs: folderOf(files), contact: 'me@example.com', ...props })).toThrow(
    message,
  );
});
