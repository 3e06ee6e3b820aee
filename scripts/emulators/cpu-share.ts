/** Holds a process to a share of a core, as Lambda does, by stopping it whenever it has used more. It needs Linux. */
import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';

const PERIOD = 20;
const MS_A_TICK = 10;
/** Lambda saves up no unused time, but the kernel counts in ticks, so one must be allowed. */
const MOST_SAVED = MS_A_TICK;

function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MS_A_TICK;
}

export function holdToShare(child: ChildProcess, share: number): void {
  let [credit, used, at, isStopped] = [0, 0, performance.now(), false];
  const timer = setInterval(() => {
    const [now, total] = [performance.now(), cpuMsOf(child.pid!)];
    credit = Math.min(MOST_SAVED, credit + share * (now - at) - (total - used));
    [used, at] = [total, now];
    if (isStopped === credit < 0) return;
    isStopped = !isStopped;
    child.kill(isStopped ? 'SIGSTOP' : 'SIGCONT');
  }, PERIOD).unref();
  child.once('exit', () => clearInterval(timer));
}
