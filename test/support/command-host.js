/**
 * Runs the built command line once for each message, as Node would run it, but keeps its code loaded.
 * A command has ended when nothing keeps the process alive. Both outputs then get the mark, and the exit code is sent.
 */
import { pathToFileURL } from 'node:url';

const [node, , cli, mark] = process.argv;
const UNSETTLED_AWAIT = 13;
let runs = 0;

process.on('disconnect', () => process.exit());
process.on('message', async ({ args, env, cwd }) => {
  const exitListeners = process.listenerCount('exit');
  let hasReturned = false;
  process.once('beforeExit', () => {
    if (!hasReturned) process.exit(UNSETTLED_AWAIT);
    // What a command has left for the exit must happen before its test goes on.
    if (process.listenerCount('exit') > exitListeners) process.exit();
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
    for (const output of [process.stdout, process.stderr]) output.removeAllListeners('error').write(mark);
    process.channel.ref();
    process.send(process.exitCode ?? 0);
    process.exitCode = undefined;
  });
  process.channel.unref();
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [node, cli, ...args];
  runs++;
  await import(`${pathToFileURL(cli)}?run=${runs}`);
  hasReturned = true;
});
