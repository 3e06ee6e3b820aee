/** Answers the HTTP API and MCP behind a function's URL. */
import { rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { LambdaFunctionURLEvent, APIGatewayProxyStructuredResultV2 as Answer } from 'aws-lambda';
import { type Api, createApi, PAGE_BYTES } from '../lib/api/app.ts';
import { refusal } from '../lib/api/refusals.ts';
import { lambdaHandler } from '../lib/backends/aws/lambda.ts';
import { API_VARIABLE, TOKEN_VARIABLE } from '../lib/backends/aws/resources.ts';
import type { Backend } from '../lib/backends/ports.ts';
import { type CallerPolicy, openCallers } from '../lib/operations/callers/callers.ts';

/** What comes to Lambda's 6 MB in Base64, with room for the headers. */
const LARGEST_BODY = 4_500_000;
const LEAST_FREE_DISK = 150_000_000;

let api: Api | undefined;

const clearCache = ({ cacheFolder }: Backend): void => rmSync(cacheFolder, { recursive: true, force: true });

function open(backend: Backend, onFault: (error: unknown) => void): Api {
  // The disk outlives a process that has timed out, and so would its locks on a search index.
  clearCache(backend);
  const policy = JSON.parse(process.env[API_VARIABLE]!) as CallerPolicy;
  const token = (): string | undefined => process.env[TOKEN_VARIABLE]?.trim();
  return createApi(openCallers(backend, policy), { token, mostBytes: PAGE_BYTES, onFault });
}

function requestOf({
  requestContext,
  rawPath,
  rawQueryString,
  headers,
  body,
  isBase64Encoded,
}: LambdaFunctionURLEvent): Request {
  const {
    domainName,
    http: { method },
  } = requestContext;
  return new Request(`http://${domainName}${rawPath}${rawQueryString && `?${rawQueryString}`}`, {
    method,
    // A header may arrive with characters that a Request refuses, and none that matters here has any.
    headers: Object.entries(headers).filter(([, value = '']) => /^[ -~]*$/.test(value)) as [string, string][],
    body:
      body && !['GET', 'HEAD'].includes(method) ? Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8') : undefined,
  });
}

/** In Base64 a body grows by a third whatever it holds, where JSON's escapes could double it. */
async function answerOf(response: Response): Promise<Answer> {
  const body = Buffer.from(await response.arrayBuffer());
  if (body.length > LARGEST_BODY)
    return answerOf(refusal(413, 'TOO_LARGE', 'The answer is more than Lambda can send. Ask for less at once.'));
  return {
    statusCode: response.status,
    headers: Object.fromEntries(response.headers),
    body: body.toString('base64'),
    isBase64Encoded: true,
  };
}

export const handler = lambdaHandler(async (event: LambdaFunctionURLEvent, backend, { secretProblems, onFault }) => {
  secretProblems.forEach(onFault);
  api ??= open(backend, onFault);
  const { bavail, bsize } = statfsSync(tmpdir());
  if (bavail * bsize < LEAST_FREE_DISK) clearCache(backend);
  // A request is part of no run.
  return answerOf(await api.fetch(requestOf(event))).finally(backend.takeUsage);
});
