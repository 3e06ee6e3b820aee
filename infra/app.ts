/** The CDK app: one stack with one crawler, set up through `-c NAME=VALUE`. */
import { App, Stack } from 'aws-cdk-lib';
import { GossamerError } from '../lib/errors.ts';
import { Gossamer, type GossamerProps } from './construct.ts';

const app = new App();

/** cdk.json may hold numbers and objects, where the command line gives their text. */
function setting(name: string): string | undefined {
  const value: unknown = app.node.tryGetContext(name);
  return value === undefined || typeof value === 'string' ? value : JSON.stringify(value);
}

function amount(name: string): number | undefined {
  const text = setting(name);
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new GossamerError('USAGE', `-c ${name}=${text} is not a number. Give digits alone.`);
}

function secret(entry: string): [string, string] {
  const [, name, id] = /^\s*([A-Za-z_]\w*)=(\S+)\s*$/.exec(entry) ?? [];
  if (name && id) return [name, id];
  throw new GossamerError('USAGE', 'Write secrets as -c secrets=NAME=SECRET_ID,NAME=ssm:PARAMETER.');
}

function browser(): GossamerProps['browser'] {
  const [text, memory] = [setting('browser'), amount('browserMemory')];
  if (text === 'false') return false;
  if (text?.startsWith('arn:')) return { layer: text, memory };
  if (text === undefined || text === 'true') return (text ?? memory) ? { memory } : undefined;
  throw new GossamerError('USAGE', `-c browser=${text} is neither true, false nor the ARN of a layer.`);
}

function isOn(name: string): boolean {
  const text = setting(name) ?? 'false';
  if (text === 'true' || text === 'false') return text === 'true';
  throw new GossamerError('USAGE', `-c ${name}=${text} is neither true nor false.`);
}

const api = (): GossamerProps['api'] =>
  isOn('api') && {
    concurrency: setting('apiConcurrency') === 'false' ? false : amount('apiConcurrency'),
    maxCost: amount('apiMaxCost'),
    allowPrivate: isOn('apiAllowPrivate'),
    delay: amount('apiDelay'),
  };

try {
  const pace = setting('pace');
  const stack = new Stack(app, setting('stack') ?? 'Gossamer', { description: 'Gossamer, a serverless web crawler' });
  new Gossamer(stack, 'Crawler', {
    jobs: setting('jobs') ?? 'seeds',
    contact: setting('contact'),
    maxCost: amount('maxCost'),
    concurrency: amount('concurrency'),
    memory: amount('memory'),
    disk: amount('disk'),
    browser: browser(),
    api: api(),
    retention: amount('retention'),
    alarmEmail: setting('alarmEmail'),
    secrets: Object.fromEntries(setting('secrets')?.split(',').map(secret) ?? []),
    environment: pace ? { GOSSAMER_PACE: pace } : {},
  });
  app.synth();
} catch (error) {
  if (!(error instanceof GossamerError)) throw error;
  console.error(error.message);
  process.exit(2);
}
