import { execFileSync } from 'node:child_process';

/** The processes that this file's tests have started, directly or not. */
export function descendants() {
  const all = execFileSync('ps', ['axww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => /(\d+) +(\d+) (.*)/.exec(line) ?? [])
    .map(([, pid, parent, args]) => ({ pid: Number(pid), parent: Number(parent), args }));
  const under = (pid) => all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...under(child.pid)]);
  return under(process.pid);
}

export const VICTIMS = {
  tab: ({ args }) => args.includes('--type=renderer'),
  browser: ({ args }) => args.includes('--remote-debugging-pipe') && !args.includes('--type='),
};
