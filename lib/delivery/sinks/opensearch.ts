/** Keeps an OpenSearch index in step, through the bulk API. A document's id is its record's key, so a repeat does no harm. */
import { hash } from 'node:crypto';
import { Client, errors } from '@opensearch-project/opensearch';
import { AwsSigv4Signer } from '@opensearch-project/opensearch/aws-v3';
import { awsCredentials } from '../../backends/aws/credentials.ts';
import { messageOf } from '../../errors.ts';
import { expandSecrets } from '../../job/secrets.ts';
import { type OpenSearchConfig, signingOf } from '../../job/sink-schema.ts';
import { BatchRefused, BatchTimedOut } from './errors.ts';
import type { SinkBatch } from './sink.ts';
import { latestRows } from './table.ts';

const LONGEST_ID = 512;
/** The smallest of AWS's instances take 10 MB in a request. */
const BYTES_A_REQUEST = 5_000_000;

/** Left alone, OpenSearch would take a field's type from its first value: a price of 30 would make 19.90 a 19. */
const MAPPINGS = {
  date_detection: false,
  dynamic_templates: [{ numbers: { match_mapping_type: 'long', mapping: { type: 'double' as const } } }],
  properties: { key: { type: 'keyword' }, url: { type: 'keyword' }, type: { type: 'keyword' } } as const,
};

type BulkItem = { status: number; error?: { type: string; reason?: string | null } };

const idOf = (key: string): string => (Buffer.byteLength(key) > LONGEST_ID ? hash('sha256', key, 'hex') : key);

function clientOf(config: OpenSearchConfig): Client {
  const node = expandSecrets(config.url);
  if (!/^https?:\/\//i.test(node) || !URL.canParse(node)) throw new Error("OpenSearch's url is not an http(s) URL.");
  const [username, password] = [config.username, config.password].map((text) => text && expandSecrets(text));
  const signing = username ? undefined : signingOf({ ...config, url: node });
  return new Client({
    ...(signing && AwsSigv4Signer({ ...signing, getCredentials: awsCredentials() })),
    ...(username && { auth: { username, password: password ?? '' } }),
    node,
    requestTimeout: config.timeout,
    maxRetries: 0,
  });
}

function* requestsOf(batch: SinkBatch): Generator<string> {
  let body = '';
  for (const [key, row] of latestRows(batch)) {
    const action = JSON.stringify({ [row ? 'index' : 'delete']: { _id: idOf(key) } });
    const lines = row ? `${action}\n${JSON.stringify(row)}\n` : `${action}\n`;
    // A character takes up to three bytes.
    if (body && 3 * (body.length + lines.length) > BYTES_A_REQUEST) {
      yield body;
      body = '';
    }
    body += lines;
  }
  if (body) yield body;
}

/** The reply is 200 even if items failed. A 400 judges its document, and any other status the cluster. */
function checkItems(items: Record<string, BulkItem>[]): void {
  // What is not there needs no deleting.
  const failed = items
    .filter((item) => item.delete?.status !== 404)
    .flatMap((item) => Object.values(item))
    .filter(({ status, error }) => error ?? status >= 300);
  const worst = failed.find(({ status }) => status !== 400) ?? failed[0];
  if (!worst) return;
  const why = worst.error ? `${worst.error.type}, ${worst.error.reason?.slice(0, 200)}` : `status ${worst.status}`;
  const message = `OpenSearch did not take ${failed.length} of ${items.length} documents: ${why}.`;
  throw worst.status === 400 ? new BatchRefused(message) : new Error(message);
}

function faultOf(error: unknown): unknown {
  if (error instanceof errors.TimeoutError) return new BatchTimedOut('OpenSearch did not answer in time.');
  if (error instanceof errors.ConnectionError)
    return new Error(`OpenSearch could not be reached (${messageOf(error)}).`);
  if (!(error instanceof errors.ResponseError)) return error;
  const message = `OpenSearch answered ${error.statusCode}: ${error.message.slice(0, 200)}.`;
  return error.statusCode === 413 ? new BatchRefused(message) : new Error(message);
}

export function connectOpenSearch(config: OpenSearchConfig): {
  deliver(batch: SinkBatch): Promise<void>;
  close(): Promise<void>;
} {
  const client = clientOf(config);
  const { index } = config;
  let isIndexThere = false;

  /** An index that is there stays as its owner made it. One who may only write to it cannot ask. */
  async function ensureIndex(): Promise<void> {
    const { statusCode } = await client.indices.exists({ index }, { ignore: [403] });
    if (statusCode === 404) {
      await client.indices.create({ index, body: { mappings: MAPPINGS } }).catch((error: unknown) => {
        if (!messageOf(error).includes('resource_already_exists')) throw error;
      });
    }
    isIndexThere = true;
  }

  return {
    async deliver(batch) {
      try {
        if (!isIndexThere) await ensureIndex();
        for (const body of requestsOf(batch)) {
          const reply = await client.bulk({ index, body: body as never });
          checkItems(reply.body.items);
        }
      } catch (error) {
        // The index may have been deleted.
        isIndexThere = false;
        throw faultOf(error);
      }
    },
    close: async () => client.close(),
  };
}
