/** Most of a short command's CPU goes to starting Node and parsing the bundle, so commands share their processes. */
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';

/** The command line can be tested on another release of Node than the tests run on. */
export const CLI_NODE = process.env.GOSSAMER_CLI_NODE ?? process.execPath;

const MARK = randomUUID();
const MOST_IDLE = 8;
/** Each command leaves a little behind, such as idle connections. */
const MOST_RUNS = 300;
const idle = [];

/** These are read at each command. Node reads some others once, so a process serves only commands that agree in the rest. */
const CHANGEABLE = /^(AWS|GOSSAMER|VITEST)_/;

function takeHost(env) {
  const fixed = Object.entries(env).filter(([name]) => !CHANGEABLE.test(name));
  const key = JSON.stringify(fixed.sort());
  const at = idle.findLastIndex((host) => host.key === key && host.child.connected);
  if (at >= 0) return idle.splice(at, 1)[0];
  const options = { env, execPath: CLI_NODE, execArgv: [], silent: true };
  const child = fork(join(import.meta.dirname, 'command-host.js'), [process.env.GOSSAMER_CLI, MARK], options);
  return { key, child, runs: 0, closed: once(child, 'close').then(([code]) => code) };
}

/** Returns what a stream gives before the mark, or before its end. */
const readToMark = (stream) =>
  new Promise((resolve) => {
    const chunks = [];
    let tail = '';
    const finish = (cut) => {
      stream.off('data', take).off('close', atClose);
      const bytes = Buffer.concat(chunks);
      resolve(bytes.subarray(0, bytes.length - cut));
    };
    const atClose = () => finish(0);
    const take = (chunk) => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-MARK.length).toString('latin1')).slice(-MARK.length);
      if (tail === MARK) finish(MARK.length);
    };
    stream.on('data', take).on('close', atClose);
  });

async function resultOf(host) {
  const { child } = host;
  const exited = Promise.race([once(child, 'message').then(([code]) => code), host.closed]);
  const [code, bytes, errors] = await Promise.all([exited, readToMark(child.stdout), readToMark(child.stderr)]);
  if (++host.runs < MOST_RUNS && !child.killed) idle.push(host);
  else child.kill('SIGKILL');
  if (idle.length > MOST_IDLE) idle.shift().child.kill('SIGKILL');
  return { code, bytes, stdout: bytes.toString(), stderr: errors.toString() };
}

/** Starts a command. Its `child` takes no signal once the command has ended, since the process may have another by then. */
export function startWarm(args, { env, cwd = process.cwd() }) {
  const host = takeHost(env);
  const { pid, stdout, stderr } = host.child;
  let isRunning = true;
  host.child.send({ args, env, cwd });
  const ended = resultOf(host).finally(() => (isRunning = false));
  return Object.assign(ended, {
    child: { pid, stdout, stderr, kill: (signal) => isRunning && host.child.kill(signal) },
  });
}
