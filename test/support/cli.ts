import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { useBackend } from './backends.ts';
import { CLI_NODE, startWarm } from './warm-cli.ts';

function startCold(args, options) {
  const child = spawn(CLI_NODE, [process.env.GOSSAMER_CLI, ...args], options);
  const [out, err] = [[], []];
  child.stdout.on('data', (chunk) => out.push(chunk));
  child.stderr.on('data', (chunk) => err.push(chunk));
  const ended = new Promise((resolve) =>
    child.on('close', (code) => {
      const bytes = Buffer.concat(out);
      resolve({ code, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() });
    }),
  );
  return Object.assign(ended, { child });
}

/**
 * Starts the command line. The promise has the `child`, and gives `{ code, stdout, stderr, bytes }`.
 * The command shares its process with earlier ones, unless it is `cold` or GOSSAMER_COLD_CLI is set.
 */
export function gossamer(args, { env, cwd, cold = process.env.GOSSAMER_COLD_CLI } = {}) {
  const running = (cold ? startCold : startWarm)(args.map(String), { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return running;
}

/** A folder with the given files, removed when the test ends. Returns a function that gives paths in it. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'gossamer-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return (name = '') => join(folder, name);
}

/** A stack that notices things sooner than a real one, to keep tests short. */
export const BRISK = { lease: 12_000, poll: 250, commit: 2000, tick: 2000 };

/** The command line on one back end, for a whole suite. `end` is that of `useBackend`. */
export function useCli(kind, options = { pace: BRISK }) {
  const end = useBackend(kind, options);
  const start = (...args) => gossamer([...args, ...end.flags], { env: end.env });
  /** Runs a command that must succeed. */
  const ok = async (...args) => {
    const result = await start(...args);
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  const rows = async (...args) => (await ok(...args, '--json')).stdout.split('\n').filter(Boolean).map(JSON.parse);
  const crawlArgs = (name, args) => ['crawl', '--delay', '0', '--allow-private', '--name', name, ...args];
  return {
    end,
    start,
    ok,
    rows,
    status: async (name) => (await rows('status', name))[0],
    /** Crawls with no delay, unless a later `--delay` says otherwise, and returns the closing summary. */
    crawl: async (name, ...args) => (await rows(...crawlArgs(name, args)))[0],
    startCrawl: (name, ...args) => start(...crawlArgs(name, args)),
  };
}
