/** Runs a user's module in a thread of its own, which can be ended whatever the module is doing. */
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../errors.ts';
import { expandSecrets } from '../../job/secrets.ts';
import type { ModuleConfig } from '../../job/record-schema.ts';
import { HEAP_MB, threadLimits, watchLimits } from '../../threads/limits.ts';
import { type ModuleLoader, placeInModule } from './modules.ts';

const LOAD_MS = 20_000;

/** A text, so that bundling Gossamer leaves no file behind. */
const PROGRAM = `
const { parentPort, workerData: { source, options } } = require('node:worker_threads');
const { getHeapStatistics } = require('node:v8');
globalThis.console = new console.Console(process.stderr);
const same = (definition) => definition;
const gossamer = { defineValve: same, defineExtractor: same, defineSink: same };
const loaded = { exports: {} };
const requireInModule = (name) => (name === 'gossamer-crawler' ? gossamer : require(name));
require('node:vm').compileFunction(source, ['module', 'exports', 'require'], { filename: 'gossamer-module' })(loaded, loaded.exports, requireInModule);
const definition = loaded.exports.default ?? loaded.exports;
function decodeOnUse(page) {
  const { body } = page;
  let text;
  const get = () => (text ??= new TextDecoder().decode(body));
  Object.defineProperty(page, 'text', { get, set: (value) => void (text = value) });
}
parentPort.on('message', async ({ method, argument }) => {
  try {
    if (argument?.text === null) decodeOnUse(argument);
    const isHook = method === 'start' || method === 'finish';
    const target = typeof definition === 'function' && !isHook ? definition : definition[method];
    if (!target && !isHook) throw new Error('its default export has no ' + method + '() function');
    const json = JSON.stringify(await target?.call(definition, argument, options));
    parentPort.postMessage({ json, offHeap: getHeapStatistics().external_memory });
  } catch (error) {
    parentPort.postMessage({ error: String(error?.message ?? error), stack: String(error?.stack) });
  }
});
parentPort.postMessage({});
`;

const withSecrets = (options: unknown): unknown =>
  JSON.parse(JSON.stringify(options), (_, value: unknown) =>
    typeof value === 'string' ? expandSecrets(value) : value,
  );

type Method = 'start' | 'pass' | 'finish' | 'extract' | 'deliver';

export interface ModuleThread {
  /** Returns plain JSON. Calls run one at a time, so that one which hangs takes no other with it. */
  call(method: Method, argument: unknown): Promise<unknown>;
  close(): Promise<void>;
  /** Ends the thread now, and with it any call that is under way. */
  abandon(): Promise<void>;
}

interface ThreadMessage {
  json?: string;
  error?: string;
  stack?: string;
  /** The bytes of the thread's buffers. */
  offHeap?: number;
}

/** Rejects only if the thread is no longer fit for use. */
function nextReply(worker: Worker, limit: number): Promise<ThreadMessage> {
  return new Promise((resolve, reject) => {
    const settle = (outcome: ThreadMessage | Error): void => {
      stopWatching();
      worker.off('message', settle).off('error', crashed).off('exit', exited);
      if (outcome instanceof Error) reject(outcome);
      else resolve(outcome);
    };
    const crashed = (error: unknown): void => settle(new Error(messageOf(error)));
    const exited = (code: number): void => settle(new Error(`exited with code ${code}`));
    const idleMs = (): number => worker.performance.eventLoopUtilization().idle;
    const stopWatching = watchLimits(limit, (reason) => settle(new Error(reason)), idleMs);
    worker.on('message', settle).on('error', crashed).on('exit', exited);
  });
}

export function moduleThread(
  { module, options, timeout }: Omit<ModuleConfig, 'match'>,
  load: ModuleLoader,
): ModuleThread {
  let source: string | undefined;
  let worker: Worker | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  async function started(): Promise<Worker> {
    if (worker) return worker;
    source ??= await load(module);
    const fresh = new Worker(PROGRAM, {
      eval: true,
      execArgv: [],
      workerData: { source, options: withSecrets(options) },
      resourceLimits: threadLimits(),
    });
    // A thread that dies between calls is replaced at the next one.
    const forget = (): void => {
      if (worker === fresh) worker = undefined;
    };
    worker = fresh.on('error', forget).on('exit', forget);
    fresh.unref();
    await nextReply(fresh, LOAD_MS);
    return fresh;
  }

  async function end(): Promise<void> {
    const ending = worker;
    worker = undefined;
    await ending?.terminate();
  }

  async function ask(method: Method, argument: unknown): Promise<ThreadMessage> {
    try {
      const thread = await started();
      thread.postMessage({ method, argument });
      const reply = await nextReply(thread, timeout);
      // Buffers that leak from call to call meet no other limit.
      if ((reply.offHeap ?? 0) > (HEAP_MB / 2) * 2 ** 20) await end();
      return reply;
    } catch (error) {
      // Not awaited: a thread that is stuck in a system call ends only when that returns.
      void end();
      return { error: messageOf(error) };
    }
  }

  return {
    async call(method, argument) {
      const reply = queue.then(() => ask(method, argument));
      queue = reply;
      const { json, error, stack } = await reply;
      const place = stack && placeInModule(source!, stack);
      if (error !== undefined) throw new Error(place ? `${error} (${place})` : error);
      return json === undefined ? undefined : (JSON.parse(json) as unknown);
    },
    close: () => queue.then(end),
    abandon: async () => void end(),
  };
}
