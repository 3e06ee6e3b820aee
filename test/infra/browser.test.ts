import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Architecture } from 'aws-cdk-lib/aws-lambda';
import { expect, test } from 'vitest';
import { Gossamer } from '../../infra/construct.ts';
import { checkBrowser } from '../../lib/controller/lifecycle/browser.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { scratch } from '../support/cli.ts';

const LAYER = 'arn:aws:lambda:us-east-1:123456789012:layer:chromium:3';

function crawlerWith(props) {
  const folder = scratch({ 'jobs/app.yaml': 'seeds: [https://app.example/]\nrender: auto' });
  const stack = new Stack(new App({ outdir: folder('out') }), 'Test');
  new Gossamer(stack, 'Crawler', { jobs: folder('jobs'), contact: 'a@example.com', ...props });
  return stack;
}

test("gives the browser's fetcher the user's layer, architecture and memory", () => {
  const template = Template.fromStack(
    crawlerWith({ browser: { layer: LAYER, architecture: Architecture.ARM_64, memory: 3000 } }),
  );
  template.hasResourceProperties('AWS::Lambda::Function', {
    Layers: [LAYER],
    Architectures: ['arm64'],
    MemorySize: 3000,
  });
  template.resourceCountIs('AWS::Lambda::EventSourceMapping', 3);
});

test('refuses a job that renders where a stack has no browser', () => {
  expect(() => crawlerWith({ browser: false })).toThrow('The job app renders its pages');
  expect(() => checkBrowser({ capabilities: { browser: 'none' } }, jobSchema.parse({ render: 'auto' }))).toThrow(
    '-c browser=true',
  );
});

test("puts a font for other scripts into the browser's layer, as a whole TrueType file", () => {
  const { outdir } = App.of(crawlerWith({}));
  const path = readdirSync(outdir, { recursive: true }).find((name) => /^asset\.\w+\/fonts\/.*\.ttf$/.test(name));
  const font = readFileSync(join(outdir, path));
  const tables = Array.from({ length: font.readUInt16BE(4) }, (_, index) => {
    const [checksum, offset, length] = [4, 8, 12].map((field) => font.readUInt32BE(12 + 16 * index + field));
    let sum = 0;
    for (let at = offset; at < offset + length; at += 4) sum = (sum + font.readUInt32BE(at)) >>> 0;
    return [font.toString('latin1', 12 + 16 * index, 16 + 16 * index), sum === checksum];
  });
  expect(Object.fromEntries(tables)).toMatchObject({ cmap: true, glyf: true, loca: true, name: true });
});
