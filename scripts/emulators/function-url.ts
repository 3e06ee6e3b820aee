/** A function's URL: buffered, with Lambda's limits on size and concurrency. */
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Functions } from './functions.ts';
import { type Answer, bodyOf, jsonAnswer } from './gateway.ts';
import type { Deployment } from './template.ts';

const LARGEST_PAYLOAD = 6 * 2 ** 20;

/** It is given its function later, since the template must first be told the server's address. */
export function createUrlServer(): { server: Server; connect(deployment: Deployment, functions: Functions): void } {
  const server = createServer();

  function connect(deployment: Deployment, functions: Functions): void {
    const { TargetFunctionArn: arn } = deployment.ofType('AWS::Lambda::Url')[0]!.properties;
    const { ReservedConcurrentExecutions: most = Infinity } = functions.find(arn).properties;
    const permitted = deployment
      .ofType('AWS::Lambda::Permission')
      .flatMap(({ properties: { FunctionName, Principal, Action } }) =>
        FunctionName === arn && Principal === '*' ? Action : [],
      );
    const isPublic = ['lambda:InvokeFunctionUrl', 'lambda:InvokeFunction'].every((action) =>
      permitted.includes(action),
    );
    let running = 0;

    async function answer(request: IncomingMessage): Promise<Answer> {
      const { pathname: rawPath, search } = new URL(request.url!, 'http://function');
      const event = {
        version: '2.0',
        rawPath,
        rawQueryString: search.slice(1),
        headers: { ...request.headers, 'x-forwarded-proto': 'http' },
        requestContext: { domainName: request.headers.host, http: { method: request.method } },
        body: (await bodyOf(request)).toString('base64'),
        isBase64Encoded: true,
      };
      if (!isPublic) return jsonAnswer({ Message: 'Forbidden' }, 403);
      if (event.body.length > LARGEST_PAYLOAD) return jsonAnswer({ Message: 'The request is too large.' }, 413);
      if (running >= most) return jsonAnswer({ Message: 'Rate Exceeded.' }, 429);
      running++;
      const result = await functions.invoke(arn, event).finally(() => running--);
      if (Buffer.byteLength(JSON.stringify(result)) > LARGEST_PAYLOAD) throw new Error('The response is too large.');
      return {
        status: result.statusCode,
        headers: result.headers,
        body: Buffer.from(result.body, result.isBase64Encoded ? 'base64' : 'utf8'),
      };
    }

    server.on('request', (request, response) => {
      void answer(request)
        .catch(() => jsonAnswer({ Message: 'Internal Server Error' }, 502))
        .then(({ status, headers, body }) => response.writeHead(status, headers).end(body));
    });
  }

  return { server, connect };
}
