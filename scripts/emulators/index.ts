/** Runs the synthesised stack on emulators, behind one endpoint on loopback. */
import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACE_VARIABLE } from '../../lib/backends/aws/resources.ts';
import type { Pace, StateChange, Usage } from '../../lib/backends/ports.ts';
import { noUsage } from '../../lib/backends/usage.ts';
import { sum } from '../../lib/collections.ts';
import { billFor, type Charge } from './bill.ts';
import { describeStacks } from './cloudformation.ts';
import { pollQueue } from './event-source.ts';
import { createUrlServer } from './function-url.ts';
import { environmentFor, type LogLine, startFunctions } from './functions.ts';
import {
  type Answer,
  closeServer,
  createGateway,
  errorAnswer,
  jsonAnswer,
  listenOnLoopback,
  type Route,
} from './gateway.ts';
import { type Call, judgeOf, OPERATOR, type Permission, permissionsFor } from './policy.ts';
import { answerSecret } from './secrets.ts';
import { type Execution, startStateMachines } from './state-machines.ts';
import { startStorage } from './storage.ts';
import { type AppContext, contextFor, DEFAULT_STACK, synthesise } from './synthesis.ts';
import { type Deployment, deploymentOf, type Json, type Template } from './template.ts';
import { connectTriggers } from './triggers.ts';

export interface StackOptions {
  /** A folder of job files. The default is seeds/. */
  jobs?: string;
  pace?: Partial<Pace>;
  /** More settings for the app, as `-c` gives them. */
  context?: AppContext;
  port?: number;
  /** Takes the functions' log lines. Given this, the stack keeps no logs, requests or events. */
  onLog?: (line: LogLine) => void;
  /** Holds each function to the share of a core that Lambda gives it. */
  isHeld?: boolean;
  /** Changes the template before it is deployed. */
  edit?: (template: Template) => void;
}

export interface EmulatedStack {
  endpoint: string;
  stack: string;
  /** Points the SDK at the stack, with credentials that have only its operator policy. */
  env: Record<string, string>;
  /** Present in a stack that has the HTTP API. */
  api?: { url: string; token: string };
  deployment: Deployment;
  logs: LogLine[];
  events: StateChange[];
  requests: Call[];
  denials: (Permission & { caller: string })[];
  executions: Execution[];
  /** What AWS would have billed for the functions and their calls since it was last asked. */
  takeBill(): Usage;
  /** No function is at work. */
  isIdle(): boolean;
  /** A test may set this to answer a call itself, or to lose the answer that `proceed` gives. */
  intercept?: (call: Call, proceed: () => Promise<Answer>) => Promise<Answer>;
  fireSchedule(job: string, time?: Date): Promise<void>;
  /** Sends SIGKILL to every fetcher, and returns how many were at work. */
  killFetchers(): number;
  killControllers(): number;
  /** Ends every execution, drops the tickets, and ends the functions that are at work. */
  halt(): Promise<void>;
  /** Makes the stack as it was when it had just been deployed. Idle functions stay warm. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

export async function startStack(options: StackOptions = {}): Promise<EmulatedStack> {
  const undo: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    while (undo.length > 0) await undo.pop()!();
  };
  try {
    return await deploy(options, (step) => undo.push(step), stop);
  } catch (error) {
    await stop();
    throw error;
  }
}

const paceVariable = (pace?: Partial<Pace>): Record<string, string> =>
  pace ? { [PACE_VARIABLE]: JSON.stringify(pace) } : {};

async function readTemplate(
  { jobs, pace, context, edit }: StackOptions,
  stack: string,
  assembly: string,
): Promise<Template> {
  await synthesise(contextFor({ ...context, stack }, jobs), assembly);
  const template = JSON.parse(await readFile(join(assembly, `${stack}.template.json`), 'utf8')) as Template;
  // Set here and not as context, so that stacks which differ only in pace share one synthesis.
  for (const { Properties } of Object.values(template.Resources))
    Object.assign(Properties?.Environment?.Variables ?? {}, paceVariable(pace));
  edit?.(template);
  return template;
}

async function deploy(
  options: StackOptions,
  onStop: (step: () => unknown) => void,
  stop: () => Promise<void>,
): Promise<EmulatedStack> {
  const name = options.context?.stack ?? DEFAULT_STACK;
  // Out here, a bundle cannot lean on the project's node_modules.
  const assembly = await mkdtemp(join(tmpdir(), 'gossamer-stack-'));
  onStop(() => rm(assembly, { recursive: true, force: true }));
  const template = await readTemplate(options, name, assembly);

  const storage = await startStorage();
  onStop(storage.stop);
  const gateway = createGateway((call, request) => route(call, request));
  const endpoint = `http://127.0.0.1:${await listenOnLoopback(gateway, options.port)}`;
  onStop(() => closeServer(gateway));
  const urlServer = Object.values(template.Resources).some(({ Type }) => Type === 'AWS::Lambda::Url')
    ? createUrlServer()
    : undefined;
  const url = urlServer && `http://127.0.0.1:${await listenOnLoopback(urlServer.server)}/`;
  onStop(() => urlServer && closeServer(urlServer.server));
  const deployment = deploymentOf(template, name, storage.queueOrigin, url);
  const token = process.env.GOSSAMER_TOKEN?.trim() || randomBytes(24).toString('hex');
  const generated = new Map(deployment.ofType('AWS::SecretsManager::Secret').map((secret) => [secret.name, token]));
  await storage.create(deployment);

  const log = options.onLog ?? ((line: LogLine) => void stack.logs.push(line));
  const judge = judgeOf(deployment);
  const refusal = (caller: string, permission: Permission): string | undefined => {
    if (judge(caller, permission)) return undefined;
    stack.denials.push({ caller, ...permission });
    return `${caller} is not authorized to perform ${permission.action} on ${permission.resource}`;
  };
  const demand = (caller: string, action: string, resource: string): void => {
    if (!judge(caller, { action, resource })) throw new Error(refusal(caller, { action, resource }));
  };

  let bill = noUsage();
  const charge: Charge = (usage) => void (bill = sum(bill, usage));
  const functions = startFunctions(deployment, assembly, endpoint, log, charge, options.isHeld);
  onStop(functions.stop);
  urlServer?.connect(deployment, functions);
  const machines = startStateMachines(deployment, functions, demand, charge);
  onStop(() => machines.executions.forEach((execution) => execution.abort()));
  const triggers = connectTriggers(deployment, functions, demand);

  const serve: Route = async (call, request) => {
    const { service, operation, input } = call;
    if (service === 'states') return machines.answer(call);
    if (operation === 'GetSecretValue' || operation === 'GetParameter') return answerSecret(call, generated);
    if (operation === 'DescribeStacks') return describeStacks(deployment, input.StackName);
    if (operation === 'PutEvents') {
      if (!options.onLog) stack.events.push(...input.Entries.map((entry: Json) => JSON.parse(entry.Detail)));
      return jsonAnswer({ FailedEntryCount: 0, Entries: [] });
    }
    const emulator = storage.emulators[service];
    if (!emulator) return errorAnswer(service, 'UnknownOperationException', `${service} ${operation} is not emulated.`);
    const answer = await emulator(request);
    if (call.caller !== OPERATOR) charge(billFor(call, answer));
    if (answer.status === 200 && ['PutObject', 'CompleteMultipartUpload'].includes(operation)) {
      triggers.objectCreated(input.Bucket, input.Key);
    }
    return answer;
  };

  const route: Route = async (call, request) => {
    const job = /^POST \/schedules\/(.+)/.exec(call.operation)?.[1];
    if (job) {
      return triggers.fireSchedule(job).then(
        () => jsonAnswer({ fired: job }),
        (error: Error) => jsonAnswer({ error: error.message }, 400),
      );
    }
    const denied = permissionsFor(call, deployment)
      .map((permission) => refusal(call.caller, permission))
      .find(Boolean);
    if (denied) return errorAnswer(call.service, 'AccessDenied', denied, 403);
    if (!options.onLog) stack.requests.push(call);
    return stack.intercept ? stack.intercept(call, () => serve(call, request)) : serve(call, request);
  };

  const stack: EmulatedStack = {
    endpoint,
    stack: name,
    env: { ...environmentFor(endpoint, OPERATOR), ...paceVariable(options.pace) },
    api: url === undefined ? undefined : { url, token },
    deployment,
    logs: [],
    events: [],
    requests: [],
    denials: [],
    executions: machines.executions,
    takeBill() {
      const taken = bill;
      bill = noUsage();
      return taken;
    },
    isIdle: functions.isIdle,
    fireSchedule: triggers.fireSchedule,
    killFetchers: () => functions.kill('fetcher'),
    killControllers: () => functions.kill('controller'),
    async halt() {
      stack.intercept = undefined;
      machines.executions.forEach((execution) => execution.abort());
      await storage.dropMessages(deployment);
      functions.interrupt();
    },
    async reset() {
      await stack.halt();
      await storage.empty(deployment);
      for (const list of [stack.logs, stack.events, stack.requests, stack.denials, stack.executions]) list.length = 0;
      stack.takeBill();
      await triggers.deployed();
    },
    stop,
  };

  const polling = new AbortController();
  onStop(() => polling.abort());
  for (const mapping of deployment.ofType('AWS::Lambda::EventSourceMapping')) {
    void pollQueue(mapping, { deployment, storage, functions, demand, charge, signal: polling.signal });
  }
  await triggers.deployed();
  return stack;
}
