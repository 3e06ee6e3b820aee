/**
 * Starts the browser. It is driven over a pipe, and exits when the pipe closes, so it cannot outlive the crawler.
 * Only Puppeteer's protocol layer is used: its pages would add several round trips to every navigation.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { Connection } from 'puppeteer-core/internal/cdp/Connection.js';
import { PipeTransport } from 'puppeteer-core/internal/node/PipeTransport.js';
import { GossamerError, messageOf } from '../../errors.ts';
import { browserFlags } from './flags.ts';
import { createProfile, removeProfile } from './profile.ts';

export interface Browser {
  connection: Connection;
  isAlive(): boolean;
  /** Ends its processes at once. It has nothing to save. */
  kill(): void;
  /** Kills it, and removes its folder. */
  close(): Promise<void>;
}

const LONGEST_START = 60_000;
const NO_TIMEOUT = 0;
const HAS_GROUPS = process.platform !== 'win32';
/** A page that broke out of its process should find no credentials in the environment. */
const INHERITED =
  /^(PATH|HOME|USER|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|XDG_\w+|CHROME_DEVEL_SANDBOX|SYSTEM\w+|WINDIR|USERPROFILE|\w*APPDATA|PROGRAM.+)$/i;

const MOST_MEGABYTES_A_PROCESS = 3072;
/** What the limit counts of a single-process browser though it is never touched, such as its threads' stacks. */
const RESERVED_MEGABYTES = 700;

/** On Lambda a page gets half of the function's memory, since running out of that would end every page's work. */
function megabytesAProcess(): number {
  const lambda = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) || Infinity;
  return Math.min(MOST_MEGABYTES_A_PROCESS, RESERVED_MEGABYTES + Math.floor(lambda / 2));
}

/**
 * The limit of the script heap does not count buffers and pictures, and this one does. A core dump would hold the
 * pages' cookies, and one is enough to fill Lambda's temporary folder.
 */
const withLimits = (...command: string[]): string[] =>
  process.platform === 'linux'
    ? ['/bin/sh', '-c', `ulimit -c 0; ulimit -d ${megabytesAProcess() * 1024}; exec "$@"`, 'sh', ...command]
    : command;

/**
 * A browser that is killed leaves its temporary files, so they go into the profile, where it runs. TMPDIR is relative
 * because it holds a socket, whose path may have only about 100 characters.
 */
const environmentOf = (profile: string): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
  TMPDIR: '.',
  MAC_CHROMIUM_TMPDIR: '.',
  TMP: profile,
  TEMP: profile,
});

export async function launch(executable: string): Promise<Browser> {
  const proxy = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  const [profile] = await Promise.all([createProfile(), once(proxy, 'listening')]);
  const [program, ...words] = withLimits(
    resolve(executable),
    ...browserFlags(profile, (proxy.address() as AddressInfo).port),
  );
  const child = spawn(program!, words, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    cwd: profile,
    env: environmentOf(profile),
    // Ctrl-C goes to the whole process group, and the pages in flight should get to finish.
    detached: HAS_GROUPS,
  });
  // A browser that is killed with commands unread resets its pipe, after the transport has stopped listening for errors.
  for (const stream of child.stdio) stream?.on('error', () => {});
  let lastOutput = '';
  child.stderr!.on('data', (chunk: Buffer) => (lastOutput = (lastOutput + chunk.toString()).slice(-400)));
  const exited = once(child, 'exit').catch((error: unknown) => (lastOutput = messageOf(error)));
  const transport = new PipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable);
  const connection = new Connection('', transport, 0, NO_TIMEOUT);

  function kill(): void {
    connection.dispose();
    if (child.pid === undefined || (child.exitCode ?? child.signalCode) !== null) return;
    // The whole group, since a process that lingered would write to the profile while that is being removed.
    try {
      process.kill(HAS_GROUPS ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }

  async function close(): Promise<void> {
    kill();
    await exited;
    for (const stream of child.stdio) stream?.destroy();
    proxy.close();
    await removeProfile(profile);
  }

  try {
    await connection.send('Browser.getVersion', undefined, { timeout: LONGEST_START });
  } catch (cause) {
    await close();
    const said = lastOutput.replace(/[^ -~]+/g, ' ').trim() || messageOf(cause);
    throw new GossamerError(
      'USAGE',
      `The browser ${executable} did not start (${said}). Set GOSSAMER_BROWSER to a working Chrome, Chromium or Edge.`,
      { cause },
    );
  }
  return { connection, isAlive: () => !connection._closed, kill, close };
}
