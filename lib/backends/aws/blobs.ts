import { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { checkedName, missingBlob } from '../blob-names.ts';
import type { Blobs, ByteRange } from '../ports.ts';
import { inBatches } from './batches.ts';
import { clientSettings, withLimits } from './clients.ts';
import { awsFault, nameOf } from './faults.ts';
import type { Meter } from './meter.ts';

const PART_SIZE = 8 * 1024 * 1024;
/** Content that is in memory anyway, such as a full draft, goes in one request up to this size. */
const LARGEST_SINGLE_PUT = 20 * 1024 * 1024;
const BILLED_AS_PUT = /^(PutObject|CreateMultipartUpload|UploadPart|CompleteMultipartUpload|ListObjectsV2)Command$/;
const NOT_THAT_VERSION = ['PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey'];

const lengthOf = (chunks: readonly Uint8Array[]): number => chunks.reduce((sum, { length }) => sum + length, 0);

export function s3Blobs(Bucket: string, meter: Meter): Blobs {
  const forcePathStyle = Boolean(process.env.AWS_ENDPOINT_URL);
  const client = withLimits(new S3Client({ ...clientSettings({ timeout: 120_000 }), forcePathStyle }));
  client.middlewareStack.add(
    (next, { commandName = '' }) =>
      (request) => {
        if (BILLED_AS_PUT.test(commandName)) meter.add('blobPuts');
        if (commandName === 'GetObjectCommand') meter.add('blobGets');
        return next(request);
      },
    { step: 'deserialize' },
  );
  const locate = (name: string): string => `s3://${Bucket}/${name}`;

  async function read(name: string, range?: ByteRange, IfMatch?: string) {
    const Range = range && `bytes=${range.offset}-${range.offset + Math.max(1, range.length) - 1}`;
    for (let triesLeft = 2; ; triesLeft--) {
      try {
        const answer = await client.send(new GetObjectCommand({ Bucket, Key: checkedName(name), Range, IfMatch }));
        const bytes = await answer.Body!.transformToByteArray();
        const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(0, range?.length);
        return { content, version: answer.ETag };
      } catch (error) {
        if (nameOf(error) === 'NoSuchKey') throw missingBlob(locate(name));
        if (nameOf(error) === 'InvalidRange') return { content: Buffer.alloc(0) };
        // The SDK tries a request again, but not a body that breaks off.
        if ((error as NodeJS.ErrnoException).code !== 'ECONNRESET' || triesLeft === 0) throw awsFault(error);
      }
    }
  }

  return {
    locate,
    async put(name, content) {
      const params = { Bucket, Key: checkedName(name), Body: Readable.from(content, { objectMode: false }) };
      const isSingle = Array.isArray(content) && lengthOf(content) <= LARGEST_SINGLE_PUT;
      await new Upload({ client, params, partSize: isSingle ? LARGEST_SINGLE_PUT : PART_SIZE, queueSize: 2 }).done();
    },
    get: async (name, range) => (await read(name, range)).content,
    // A part at a time, so that a slow reader holds no connection open.
    async *stream(name) {
      let version: string | undefined;
      for (let offset = 0; ; offset += PART_SIZE) {
        const part = await read(name, { offset, length: PART_SIZE }, version);
        if (part.content.length > 0) yield part.content;
        if (part.content.length < PART_SIZE) return;
        version = part.version;
      }
    },
    async *list(Prefix) {
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
        // The console makes an empty object for a folder.
        for (const { Key, Size, LastModified, ETag } of Contents.filter(({ Key }) => !Key!.endsWith('/'))) {
          yield { name: Key!, size: Size!, modified: LastModified!.getTime(), version: ETag! };
        }
      }
    },
    async delete(names) {
      await inBatches(`delete from ${locate('')}`, names.map(checkedName), 1000, async (batch) => {
        const Delete = { Objects: batch.map((Key) => ({ Key })), Quiet: true };
        const { Errors = [] } = await client.send(new DeleteObjectsCommand({ Bucket, Delete }));
        const denied = Errors.find(({ Code }) => Code === 'AccessDenied');
        if (denied) throw awsFault(Object.assign(new Error(`deleting ${locate(denied.Key!)}`), { name: denied.Code }));
        return Errors.map(({ Key }) => Key!);
      });
    },
    async deleteVersion({ name, version }) {
      try {
        await client.send(new DeleteObjectCommand({ Bucket, Key: checkedName(name), IfMatch: version }));
        return true;
      } catch (error) {
        if (NOT_THAT_VERSION.includes(nameOf(error))) return false;
        throw error;
      }
    },
  };
}
