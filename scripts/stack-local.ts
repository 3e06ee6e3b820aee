/** Starts the synthesised stack on emulators, prints where it is, and runs until it is stopped. */
import { parseArgs } from 'node:util';
import { GossamerError, messageOf } from '../lib/errors.ts';
import { startStack } from './emulators/index.ts';

const USAGE = 'Usage: npm run --silent stack:local -- [--jobs FOLDER] [--port PORT] [-c NAME=VALUE]...';

function readOptions() {
  try {
    const { values } = parseArgs({
      options: {
        jobs: { type: 'string' },
        port: { type: 'string' },
        context: { type: 'string', short: 'c', multiple: true },
      },
    });
    const context = Object.fromEntries(values.context?.map((setting) => setting.split(/=(.*)/, 2)) ?? []);
    return {
      jobs: values.jobs,
      port: Number(values.port ?? 0),
      context: { browser: 'true', pace: process.env.GOSSAMER_PACE, ...context },
    };
  } catch (error) {
    throw new GossamerError('USAGE', `${messageOf(error)}\n${USAGE}`);
  }
}

try {
  const { endpoint, stack, api, stop } = await startStack({
    ...readOptions(),
    onLog: ({ function: name, line }) => {
      if (!line.startsWith('{"_aws":')) console.error(`${name}: ${line}`);
    },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => void stop().then(() => process.exit()));
  console.log(JSON.stringify({ endpoint, stack, apiUrl: api?.url, token: api?.token }));
} catch (error) {
  console.error(messageOf(error));
  process.exit(error instanceof GossamerError ? 2 : 1);
}
