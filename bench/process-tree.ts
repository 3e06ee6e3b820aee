/** Watches a crawler together with its browser, whose processes are not all counted by GNU time. */
import { readdirSync, readFileSync } from 'node:fs';

export interface TreeUsage {
  cpuMs: number;
  /** One a second: the proportional set size, which counts once what the processes share. */
  megabytes: number[];
}

const LOOKS_A_SECOND = 10;
const MS_A_TICK = 10;

/** A process may end at any moment, and its files with it. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const readProcess = (pid: string, file: string): string =>
  orNothing(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')) ?? '';

function descendantsOf(pid: string): string[] {
  const threads = orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = threads.flatMap((thread) => readProcess(pid, `task/${thread}/children`).split(' ').filter(Boolean));
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export function cpuMsOf(pid: string): number {
  const [user = 0, system = 0] = readProcess(pid, 'stat')
    .replace(/^.*\) /, '')
    .split(' ')
    .slice(11, 13)
    .map(Number);
  return (user + system) * MS_A_TICK;
}

const megabytesOf = (pid: string): number =>
  Number(/^Pss:\s+(\d+)/m.exec(readProcess(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;
const total = (values: Iterable<number>): number => [...values].reduce((sum, value) => sum + value, 0);

/** Measures the processes that `action` starts. It misses what a process uses after the last look at it. */
export async function withTreeUsage<T>(action: () => Promise<T>): Promise<T & TreeUsage> {
  const earlier = new Set(descendantsOf(String(process.pid)));
  const cpuMs = new Map<string, number>();
  const megabytes: number[] = [];
  let looks = 0;
  const looking = setInterval(() => {
    const pids = descendantsOf(String(process.pid)).filter((pid) => !earlier.has(pid));
    for (const pid of pids) cpuMs.set(pid, Math.max(cpuMsOf(pid), cpuMs.get(pid) ?? 0));
    if (looks++ % LOOKS_A_SECOND === 0) megabytes.push(total(pids.map(megabytesOf)));
  }, 1000 / LOOKS_A_SECOND);
  const result = await action().finally(() => clearInterval(looking));
  return { ...result, cpuMs: total(cpuMs.values()), megabytes };
}
