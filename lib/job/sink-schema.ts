/** The part of a job that says where records, changes and alerts are sent. */
import * as z from 'zod';
import { when } from './alert-schema.ts';
import { timeLimit, userModule } from './record-schema.ts';
import { listOf, name, word } from './values.ts';

const shared = { name: name.optional().describe('What status and the logs call it.'), when };
const send = (...initial: ('records' | 'changes')[]) =>
  listOf(word(['records', 'changes']))
    .default(initial)
    .describe('What it is sent.');

const isWebhookUrl = (url: string): boolean => url.startsWith('${') || /^https?:\/\/[^\s/]\S*$/i.test(url);

const url = z.string().refine(isWebhookUrl, 'expected an http(s) URL, or ${NAME} to read one from the environment');
const headers = z.record(z.string(), z.coerce.string()).default({}).describe('More headers for each request.');
const timeout = timeLimit.default(10_000).describe('The longest that one request may take.');

const chat = <Type extends string>(type: Type) =>
  z.strictObject({ type: z.literal(type), ...shared, url, headers, timeout });

const mailbox = z
  .string()
  .regex(/^[^\r\n]*([^\s@]@[^\s@]|\$\{\w+\})[^\r\n]*$/, 'expected an email address, such as you@example.com');

const email = z.strictObject({
  type: z.literal('email'),
  ...shared,
  smtp: z
    .string()
    .regex(/^(\$\{|smtps?:\/\/[^\s/])/i, 'expected a URL such as smtp://mail.example:587 or smtps://mail.example:465')
    .describe('The mail server.'),
  username: z.coerce.string().optional(),
  password: z.coerce.string().optional().describe('Write ${NAME} to read it from the environment.'),
  from: mailbox,
  to: listOf(mailbox).refine((list) => list.length > 0, 'expected at least one address'),
  timeout,
});

const opensearch = z.strictObject({
  type: z.literal('opensearch'),
  ...shared,
  url,
  index: z.string().regex(/^[a-z\d][a-z\d._-]{0,254}$/, 'expected the name of an index, in lower case'),
  username: z.coerce.string().optional(),
  password: z.coerce.string().optional().describe('Write ${NAME} to read it from the environment.'),
  region: z.string().optional().describe("Signs requests for AWS's service. Its own host names need none."),
  timeout,
});

export type OpenSearchConfig = z.output<typeof opensearch>;

const postgres = z.strictObject({
  type: z.literal('postgres'),
  ...shared,
  url: z
    .string()
    .regex(/^(\$\{|postgres(ql)?:\/\/)/i, 'expected a postgres:// URL, or ${NAME} to read one from the environment'),
  table: z
    .string()
    .regex(/^([\w-]{1,63}\.)?[\w-]{1,63}$/, 'expected the name of a table, such as jobs or crawled.jobs')
    .describe('It is created if it is not there.'),
  timeout: timeLimit.default(30_000).describe('The longest that one batch may take.'),
});

export type PostgresConfig = z.output<typeof postgres>;

const CLASSIC_AWS_HOST = /\.(?<inHost>[\w-]+)\.(?<service>es|aoss)(?:-fips)?\.amazonaws\.com(?:\.cn)?$/;
const DUAL_STACK_AWS_HOST =
  /\.(?<service>aos|aoss)(?:-fips)?\.(?<inHost>[\w-]+)\.on\.(?:aws|amazonwebservices\.com\.cn)$/;

/** How requests to AWS's managed domains and serverless collections are signed. */
export function signingOf({
  url,
  region,
}: Pick<OpenSearchConfig, 'url' | 'region'>): { region: string; service: 'es' | 'aoss' } | undefined {
  const host = URL.parse(url)?.hostname ?? '';
  const { inHost, service } = (CLASSIC_AWS_HOST.exec(host) ?? DUAL_STACK_AWS_HOST.exec(host))?.groups ?? {};
  const found = region ?? inHost;
  return found ? { region: found, service: service === 'aoss' ? 'aoss' : 'es' } : undefined;
}

export const sinkSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('webhook'),
    ...shared,
    url,
    secret: z.string().min(1).optional().describe('Signs each request. Write ${NAME} to read it from the environment.'),
    headers,
    send: send('changes'),
    timeout,
  }),
  z.strictObject({
    type: z.literal('file'),
    ...shared,
    format: word(['jsonl', 'csv']).default('jsonl'),
    send: send('records', 'changes'),
  }),
  z.strictObject({
    type: z.literal('dynamodb'),
    ...shared,
    table: z
      .string()
      .regex(/^[\w.-]{3,255}$/, 'expected the name of a DynamoDB table')
      .describe('A table of yours whose partition key is the string "key".'),
  }),
  z.strictObject({ type: z.literal('module'), ...shared, ...userModule }),
  chat('slack'),
  chat('discord'),
  chat('ntfy'),
  email,
  opensearch,
  postgres,
]);

export type SinkConfig = z.output<typeof sinkSchema>;
