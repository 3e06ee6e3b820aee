/**
 * Asks the system's resolver, so that the hosts file, search domains and a VPN's names all hold. Each such look-up
 * blocks a thread, and Node gives them two, which the AWS SDK needs too. So this process makes one at a time, and
 * those that would have to wait go to a child process that has hundreds of threads.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import dns from 'node:dns/promises';
import type { Lookup } from './resolver.ts';

type Found = { address: string }[];

interface Question {
  hostname: string;
  resolve(found: Found): void;
  reject(error: unknown): void;
}

interface LookupReply {
  id: number;
  found?: Found;
  code?: string;
}

const LONGEST_WAIT = 100;
const LONGEST_IDLE = 30_000;
/** Look-ups get half of them. Lambda allows a function 1,024 threads. */
const THREADS = 512;

/** It kills itself because an orderly exit would wait for the look-ups in hand. */
const CHILD_PROGRAM = `
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', ({ id, hostname }) => require('node:dns/promises').lookup(hostname, { all: true })
    .then((found) => process.send({ id, found }), ({ code }) => process.send({ id, code })));`;

const waiting: Question[] = [];
let startHelper = startChild;
let isBusy = false;
let waitTimer: NodeJS.Timeout | undefined;
let askHelper: ((question: Question) => void) | undefined;

function startChild(): (question: Question) => void {
  const asked = new Map<number, Question>();
  let nextId = 0;
  const child: ChildProcess = spawn(process.execPath, ['--input-type=commonjs', '--eval', CHILD_PROGRAM], {
    env: { ...process.env, UV_THREADPOOL_SIZE: String(THREADS) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    // Ctrl-C is for the crawl, which finishes its fetches first.
    detached: true,
    windowsHide: true,
  });
  const idleTimer = setTimeout(() => (asked.size > 0 ? idleTimer.refresh() : end()), LONGEST_IDLE).unref();

  function end(error: unknown = new Error('the look-up process ended')): void {
    if (askHelper === ask) askHelper = undefined;
    clearTimeout(idleTimer);
    child.kill('SIGKILL');
    for (const question of asked.values()) question.reject(error);
    asked.clear();
  }

  function ask(question: Question): void {
    idleTimer.refresh();
    asked.set(nextId, question);
    if (child.connected) child.send({ id: nextId, hostname: question.hostname });
    nextId++;
  }

  child.on('error', end).on('exit', () => end());
  child.on('message', ({ id, found, code }: LookupReply) => {
    if (found) asked.get(id)?.resolve(found);
    else asked.get(id)?.reject(Object.assign(new Error('the look-up failed'), { code }));
    asked.delete(id);
  });
  child.unref();
  child.channel?.unref();
  return ask;
}

function askNameServer({ hostname, resolve, reject }: Question): void {
  void Promise.allSettled([dns.resolve4(hostname), dns.resolve6(hostname)]).then((answers) => {
    const addresses = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    if (addresses.length === 0 && answers[0].status === 'rejected') reject(answers[0].reason);
    else resolve(addresses.map((address) => ({ address })));
  });
}

/** For a function with no room for a second Node. A name server is asked without threads, but knows nothing of the hosts file. */
export const lookUpWithoutChild = (): void => void (startHelper = () => askNameServer);

function moveToHelper(): void {
  waitTimer = undefined;
  for (const question of waiting.splice(0)) {
    try {
      (askHelper ??= startHelper())(question);
    } catch (error) {
      question.reject(error);
    }
  }
}

function askNext(): void {
  const question = isBusy ? undefined : waiting.shift();
  if (question) {
    isBusy = true;
    void dns
      .lookup(question.hostname, { all: true })
      .then(question.resolve, question.reject)
      .then(() => {
        isBusy = false;
        askNext();
      });
  }
  if (waiting.length === 0) waitTimer = void clearTimeout(waitTimer);
  else if (askHelper) moveToHelper();
  else waitTimer ??= setTimeout(moveToHelper, LONGEST_WAIT);
}

export const askSystem: Lookup = async (hostname) => {
  const found = await new Promise<Found>((resolve, reject) => {
    waiting.push({ hostname, resolve, reject });
    askNext();
  });
  return found.map(({ address }) => address);
};
