import { once } from 'node:events';
import { DEFAULT_DATA } from '../../backends/open.ts';
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { startConsole } from '../../console/server/server.ts';
import { tokenIn } from '../../console/server/token.ts';
import { importNews, openInbox, watchInbox } from '../../controller/inbox/inbox.ts';
import { createService, type News, type Service } from '../../controller/local/service.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import { findJobFiles } from '../../job/file.ts';
import { callerTimers } from '../../operations/callers/timer.ts';
import { withBackend } from '../command.ts';
import { onInterrupt } from '../interrupt.ts';
import { counted, print, say } from '../output.ts';
import { problemReporter } from '../seeds/problems.ts';
import { type CallerFlags, policyOf } from './callers.ts';
import { limitHeapGrowth } from './v8.ts';

const LOOK_EVERY = 1000;

const timeOf = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');

function textOf(backend: Backend, news: News): string {
  switch (news.kind) {
    case 'stored': {
      const { job, due } = news;
      const when =
        due === undefined ? 'has no schedule' : `is due ${due <= backend.clock.now() ? 'now' : `at ${timeOf(due)}`}`;
      return `${job} ${when}. Its inbox is ${openInbox(backend, job)}`;
    }
    case 'removed':
      return `The file of ${news.job} is gone, so no more runs are started. What it has crawled is kept.`;
    case 'taken': {
      const { run, name, asked, state } = news.run;
      if (asked === 'pause') return `Run ${run} of ${name} stays paused until it is resumed.`;
      return `${state === 'NASCENT' ? 'Starting' : 'Continuing'} run ${run} of ${name}.`;
    }
    case 'skipped':
      return `${news.run.name} is due, but its run ${news.run.run} is unfinished, so no other is started.`;
    case 'left': {
      const { run, name, exit, state, totals, reason } = news.run;
      const pages = counted(totals.counts.succeeded, 'page');
      return `Run ${run} of ${name} is ${exit ?? state}: ${pages}, ${totals.counts.failed} failed. ${reason ?? ''}`.trim();
    }
    case 'fault':
      return news.message;
  }
}

async function keepLooking(
  backend: Backend,
  service: Service,
  log: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  // The jobs are stored first, or the files in their inboxes would be set aside as nobody's.
  await service.look();
  const stopWatching = watchInbox(backend, {
    onImport: (done) => log(importNews(done)),
    onFault: (error) => log(`The inbox could not be read, and will be tried again: ${messageOf(error)}`),
  });
  const tendCallers = callerTimers(backend, service, (error) => log(messageOf(error)));
  while (!signal.aborted) {
    await tendCallers();
    await backend.clock.sleep(LOOK_EVERY, signal);
    if (!signal.aborted) await service.look();
  }
  await Promise.all([service.close(), stopWatching()]);
}

export async function run(flags: CallerFlags & { port: number; host?: string }, given?: string): Promise<void> {
  if (flags.port > 65_535) throw new GossamerError('USAGE', `--port cannot be ${flags.port}: the highest is 65535.`);
  if (flags.stack && given)
    throw new GossamerError(
      'USAGE',
      'A stack runs the jobs that were deployed with it. Leave out the folder, or --stack.',
    );
  const policy = policyOf(flags);
  limitHeapGrowth();
  const folder = given ?? '.';
  if (!flags.stack && findJobFiles(folder).length === 0)
    say(`There is no job file in ${given ?? 'this folder'} yet. "gossamer init" writes one.`);
  const signal = onInterrupt('Stopping');

  async function serve(backend: Backend): Promise<void> {
    const log = (text: string): void => say(`${timeOf(backend.clock.now())} ${text}`);
    const options = {
      onNews: (news: News) => log(textOf(backend, news)),
      saveOptions: () => ({ onProblem: problemReporter() }),
      allowPrivate: policy.allowPrivate,
    };
    const service = runsInProcess(backend) ? createService(backend, folder, options) : undefined;
    const chosen = process.env.GOSSAMER_TOKEN?.trim();
    const token = chosen || tokenIn(flags.stack ? backend.cacheFolder : (flags.data ?? DEFAULT_DATA));
    const { port, host } = flags;
    const { url, close } = await startConsole(backend, {
      port,
      host,
      token,
      allowsProxy: Boolean(chosen),
      service,
      policy,
      onFault: (error) => log(`A request failed: ${messageOf(error)}`),
    });
    try {
      // A token that its owner chose stays out of the logs.
      const address = chosen ? url : `${url}?${new URLSearchParams({ token })}`;
      await print(flags, { url: address, ...(!chosen && { token }) }, `The console is at ${address}`);
      if (chosen) say('It asks for the token that is in GOSSAMER_TOKEN.');
      say(`With the same token, a Firecrawl client can use ${url} and an MCP client ${url}mcp`);
      if (service) await keepLooking(backend, service, log, signal);
      else if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await close();
    }
  }

  await withBackend(flags, serve, { create: true });
}
