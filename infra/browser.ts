/** The fetcher that has a browser, and its layer. */
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Architecture, Code, type ILayerVersion, LayerVersion } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { buildSync } from 'esbuild';
import { BROWSER_MEMORY } from '../lib/backends/aws/resources.ts';
import { LAYER_PACKAGE } from '../lib/browser/chrome/lambda.ts';
import { GossamerError } from '../lib/errors.ts';
import { usesBrowser } from '../lib/job/needs.ts';
import type { Job } from '../lib/job/schema.ts';
import { makeReadable } from './bundle.ts';
import { addFallbackFont } from './font.ts';

export interface BrowserProps {
  /** A layer that holds `nodejs/node_modules/@sparticuz/chromium`, or its ARN. The default is built from that package. */
  layer?: ILayerVersion | string;
  /** What `layer` was built for. The default is x86-64, the only one that the package has on npm. */
  architecture?: Architecture;
  /** In MB, from 1,024 to 10,240. The default is 2,048. */
  memory?: number;
}

export interface BrowserSettings {
  layers: ILayerVersion[];
  architecture: Architecture;
  memorySize: number;
}

/** Returns `undefined` for a stack without a browser. */
export function browserOf(
  { browser }: { browser?: boolean | BrowserProps },
  jobs: readonly Job[],
): BrowserProps | undefined {
  const rendering = jobs.find(usesBrowser);
  if (browser === false && rendering)
    throw new GossamerError(
      'BAD_JOB',
      `The job ${rendering.name} renders its pages, and the stack's browser is turned off.`,
    );
  if (typeof browser === 'object') return browser;
  return (browser ?? rendering) ? {} : undefined;
}

function packageFolder(): string {
  const lookups = [join(process.cwd(), 'cdk.json'), import.meta.url].map((from) => createRequire(from).resolve);
  const folders = lookups
    .flatMap((resolve) => resolve.paths(LAYER_PACKAGE) ?? [])
    .map((path) => join(path, LAYER_PACKAGE));
  const found = folders.find((folder) => existsSync(join(folder, 'bin')));
  if (found) return found;
  throw new GossamerError(
    'USAGE',
    `A stack that renders needs a browser. Run "npm install ${LAYER_PACKAGE}", or name a layer that holds it: -c browser=LAYER_ARN.`,
  );
}

/** The package's compressed browser, with the code that unpacks it in one file. */
function buildLayer(scope: Construct): ILayerVersion {
  const source = packageFolder();
  const scratch = mkdtempSync(join(tmpdir(), 'gossamer-layer-'));
  const target = join(scratch, 'nodejs/node_modules', LAYER_PACKAGE);
  try {
    cpSync(join(source, 'bin'), join(target, 'bin'), { recursive: true, dereference: true });
    cpSync(join(source, 'LICENSE'), join(target, 'LICENSE'));
    writeFileSync(join(target, 'package.json'), JSON.stringify({ name: LAYER_PACKAGE, main: 'index.mjs' }));
    buildSync({
      stdin: { contents: `export { default } from '${LAYER_PACKAGE}';`, resolveDir: source },
      outfile: join(target, 'index.mjs'),
      bundle: true,
      format: 'esm',
      platform: 'node',
      minifyWhitespace: true,
      banner: { js: "import{createRequire as __from}from'node:module';const require=__from(import.meta.url);" },
      logLevel: 'error',
    });
    addFallbackFont(scratch);
    makeReadable(scratch);
    const compatibleArchitectures = [Architecture.X86_64];
    return new LayerVersion(scope, 'Browser', {
      code: Code.fromAsset(scratch),
      compatibleArchitectures,
      description: 'Chromium',
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export function browserSettings(scope: Construct, props: BrowserProps): BrowserSettings {
  const { layer, architecture = Architecture.X86_64, memory = BROWSER_MEMORY } = props;
  if (!layer && architecture.name !== Architecture.X86_64.name)
    throw new GossamerError(
      'USAGE',
      `${LAYER_PACKAGE} has a browser only for x86-64. For ${architecture.name}, give browser.layer.`,
    );
  const own = typeof layer === 'string' ? LayerVersion.fromLayerVersionArn(scope, 'Browser', layer) : layer;
  return { layers: [own ?? buildLayer(scope)], architecture, memorySize: memory };
}
