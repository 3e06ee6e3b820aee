/** Runs the template's functions from their bundles, each instance a process that takes one event at a time. */
import { type ChildProcess, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { coresOf, PLATFORM_LOG_BYTES } from '../../lib/backends/aws/resources.ts';
import { billedGigabytes } from '../../lib/backends/prices.ts';
import type { Charge } from './bill.ts';
import { holdToShare } from './cpu-share.ts';
import { type Deployment, type Json, REGION, type Resource } from './template.ts';

const KEPT_WARM = 300_000;

export interface LogLine {
  /** `trigger`, `fetcher`, `controller` or `api`. */
  function: string;
  line: string;
}

export interface Functions {
  /** Takes a function's name or ARN. */
  find(name: string): Resource;
  invoke(name: string, event: Json): Promise<Json>;
  /** Ends every instance of a function at once, and returns how many were at work. */
  kill(shortName: string): number;
  /** Ends the instances that are at work, and leaves the others warm. */
  interrupt(): void;
  isIdle(): boolean;
  stop(): Promise<void>;
}

interface Instance {
  resource: Resource;
  process: ChildProcess;
  busy: boolean;
  timer?: NodeJS.Timeout;
}

const shortNameOf = ({ properties }: Resource): string => properties.Handler.split('.')[0];

export const environmentFor = (endpoint: string, caller: string): Record<string, string> => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_REGION: REGION,
  AWS_ACCESS_KEY_ID: caller,
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_EC2_METADATA_DISABLED: 'true',
});

export function startFunctions(
  deployment: Deployment,
  assembly: string,
  endpoint: string,
  log: (line: LogLine) => void,
  charge: Charge,
  isHeld = false,
): Functions {
  const resources = deployment.ofType('AWS::Lambda::Function');
  const roles = deployment.ofType('AWS::IAM::Role');
  const instances = new Set<Instance>();
  let stopped = false;

  function find(name: string): Resource {
    const resource = resources.find((it) => it.name === name || it.arn === name.replace(/:\d+$/, ''));
    if (!resource) throw new Error(`The stack has no function ${name}.`);
    return resource;
  }

  function end(instance: Instance): void {
    instances.delete(instance);
    clearTimeout(instance.timer);
    instance.process.kill('SIGKILL');
  }

  const assetOf = ({ S3Key }: Json): string => join(assembly, `asset.${S3Key.replace('.zip', '')}`);

  /** A layer from outside the stack is not here. */
  const layersOf = ({ properties: { Layers = [] } }: Resource): string[] =>
    deployment
      .ofType('AWS::Lambda::LayerVersion')
      .flatMap(({ ref, properties }) => (Layers.includes(ref) ? assetOf(properties.Content) : []));

  function coldStart(resource: Resource): Instance {
    const { Code, Handler, Role, Environment, MemorySize = 128 } = resource.properties;
    const root = assetOf(Code);
    // Each instance has a temporary folder of its own.
    const temporary = mkdtempSync(join(assembly, 'tmp-'));
    const child = fork(new URL('runtime.js', import.meta.url), {
      cwd: root,
      // Lambda sizes the heap so. Left alone, V8 would size it by this machine's memory.
      execArgv: [
        `--max-old-space-size=${Math.floor(MemorySize * 0.9)}`,
        `--max-semi-space-size=${Math.floor(MemorySize / 20)}`,
      ],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      env: {
        ...Environment?.Variables,
        ...environmentFor(endpoint, roles.find(({ arn }) => arn === Role)!.id),
        _HANDLER: Handler,
        TZ: 'UTC',
        TMPDIR: temporary,
        NODE_PATH: layersOf(resource)
          .map((layer) => join(layer, 'nodejs/node_modules'))
          .join(delimiter),
        AWS_EXECUTION_ENV: `AWS_Lambda_${resource.properties.Runtime}`,
        LAMBDA_TASK_ROOT: root,
        AWS_LAMBDA_FUNCTION_NAME: resource.name,
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(MemorySize),
      },
    });
    for (const input of [child.stdout!, child.stderr!]) {
      createInterface({ input }).on('line', (line) => {
        charge({ logBytes: Buffer.byteLength(line) + 1 });
        log({ function: shortNameOf(resource), line });
      });
    }
    if (isHeld) holdToShare(child, coresOf(MemorySize));
    const instance = { resource, process: child, busy: false };
    child.on('exit', () => rmSync(temporary, { recursive: true, force: true, maxRetries: 5 }));
    child.on('exit', () => end(instance)).on('error', () => end(instance));
    instances.add(instance);
    return instance;
  }

  async function invoke(name: string, event: Json): Promise<Json> {
    if (stopped) throw new Error('The stack has stopped.');
    const resource = find(name);
    const began = performance.now();
    const instance = [...instances].find((it) => it.resource === resource && !it.busy) ?? coldStart(resource);
    const endAfter = (ms: number): void => {
      clearTimeout(instance.timer);
      instance.timer = setTimeout(end, ms, instance).unref();
    };
    const timeout = (resource.properties.Timeout ?? 3) * 1000;
    instance.busy = true;
    endAfter(timeout);
    const { result, error } = await new Promise<Json>((resolve) => {
      const died = (): void => resolve({ error: { name: 'Runtime.ExitError', message: `${name} died or timed out.` } });
      instance.process.once('exit', died).once('message', (reply) => {
        instance.process.off('exit', died);
        resolve(reply);
      });
      instance.process.send({ event, deadline: Date.now() + timeout, awsRequestId: randomUUID() });
    });
    const { MemorySize = 128, Architectures = ['x86_64'] } = resource.properties;
    const gbSeconds = billedGigabytes(MemorySize, Architectures[0]) * ((performance.now() - began) / 1000);
    charge({ invocations: 1, gbSeconds, logBytes: PLATFORM_LOG_BYTES });
    instance.busy = false;
    endAfter(KEPT_WARM);
    if (error) throw Object.assign(new Error(error.message), { name: error.name });
    return result;
  }

  return {
    find,
    invoke,
    interrupt: () => [...instances].filter(({ busy }) => busy).forEach(end),
    isIdle: () => ![...instances].some(({ busy }) => busy),
    kill(shortName) {
      const matching = [...instances].filter(({ resource }) => shortNameOf(resource) === shortName);
      matching.forEach(end);
      return matching.filter(({ busy }) => busy).length;
    },
    async stop() {
      stopped = true;
      const exits = [...instances].map((instance) => once(instance.process, 'exit'));
      instances.forEach(end);
      await Promise.all(exits);
    },
  };
}
