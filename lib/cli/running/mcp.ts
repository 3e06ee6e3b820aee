import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createMcpServer } from '../../api/mcp/server.ts';
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { createService, type News } from '../../controller/local/service.ts';
import { messageOf } from '../../errors.ts';
import { openCallers } from '../../operations/callers/callers.ts';
import { callerTimers } from '../../operations/callers/timer.ts';
import { withBackend } from '../command.ts';
import { onInterrupt } from '../interrupt.ts';
import { say } from '../output.ts';
import { type CallerFlags, policyOf } from './callers.ts';
import { limitHeapGrowth } from './v8.ts';

const LOOK_EVERY = 1000;

/** Standard output is the protocol's, so all else goes to standard error. */
export async function run(flags: CallerFlags): Promise<void> {
  const policy = policyOf(flags);
  limitHeapGrowth();
  const ending = new AbortController();
  onInterrupt('Stopping').addEventListener('abort', () => ending.abort());
  const onFault = (error: unknown): void => say(`gossamer: ${messageOf(error)}`);
  const onNews = (news: News): void => void (news.kind === 'fault' && onFault(news.message));

  async function serve(backend: Backend): Promise<void> {
    const service = runsInProcess(backend) ? createService(backend, undefined, { onNews, ...policy }) : undefined;
    const callers = openCallers(backend, policy, service);
    const { signal } = ending;
    // The callers hear first, or a call that ends with the connection would be taken for cancelled.
    const closed = once(signal, 'abort');
    signal.addEventListener('abort', () => void callers.close());
    process.stdin.once('end', () => ending.abort());
    process.stdout.on('error', () => ending.abort());
    const server = serveStdio(() => createMcpServer(callers, onFault));
    const tendCallers = service && callerTimers(backend, service, onFault);
    try {
      for (; service && !signal.aborted; await backend.clock.sleep(LOOK_EVERY, signal)) {
        await tendCallers!();
        await service.look();
      }
      if (!signal.aborted) await closed;
    } finally {
      await Promise.all([callers.close(), server.close()]);
      await service?.close();
    }
  }

  await withBackend(flags, serve, { create: true });
}
