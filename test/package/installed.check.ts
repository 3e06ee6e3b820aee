import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { parse } from 'es-module-lexer/js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startWeb } from '../support/sites.ts';

const checkout = resolve();
/** CI names a folder in which it has already made the install from git, beside the checkout's own. */
const home = process.env.GOSSAMER_PACKAGE_HOME ?? mkdtempSync(join(tmpdir(), 'gossamer-package-'));
afterAll(() => rmSync(home, { recursive: true, force: true }));

/** What `npm run` sets would point an inner npm at the checkout. */
const outside = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name)),
);

async function run(cwd, [file, ...args], env = {}) {
  const ran = promisify(execFile)(file, args, { cwd, env: { ...outside, ...env }, maxBuffer: 1e8 });
  return (await ran.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)))).stdout;
}

const install = (cwd, ...specs) =>
  run(cwd, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...specs]);

function folder(name, files = {}) {
  const path = join(home, name);
  mkdirSync(path, { recursive: true });
  for (const [file, content] of Object.entries(files)) writeFileSync(join(path, file), content);
  return path;
}

const SOURCES = {
  /** Of dist/ as it stands, which `npm ci` and `npm run build` make. */
  async tarball() {
    await run(checkout, ['npm', 'pack', '--ignore-scripts', '--pack-destination', folder('packed')]);
    return join(home, 'packed', readdirSync(join(home, 'packed'))[0]);
  },
  async git() {
    await run(home, ['git', 'clone', '--quiet', checkout, 'clone']);
    return `git+${pathToFileURL(join(home, 'clone'))}`;
  },
};

const TYPED_PROGRAM = `
import { crawl, defineExtractor, extract, type Page } from 'gossamer-crawler';
import { Gossamer, type GossamerProps } from 'gossamer-crawler/cdk';
const run = await crawl({ seeds: ['https://shop.example/'], limits: { time: '2h' }, extract: ['product'] });
run.on('url', ({ code }) => code.toFixed());
export const first: Page | void = (await run.pages().next()).value;
export const bucketOf = (crawler: Gossamer): string => crawler.bucket.bucketName;
// @ts-expect-error No such key.
await crawl({ limits: { page: 1 } });
// @ts-expect-error No such mode.
await crawl({ scope: 'world' });
interface Posting { title: string; pay?: number; place: { city: string } }
for await (const { title, pay, place, key, firstSeen } of run.records<Posting>({ type: 'job' })) [title.trim(), pay?.toFixed(), place.city, key.trim(), firstSeen.trim()];
// @ts-expect-error No such field.
for await (const { salary } of run.records<Posting>());
for await (const { url, anything } of run.records()) [url.trim(), anything];
declare function postingsIn(html: string): Posting[];
defineExtractor({ extract: ({ text }) => postingsIn(text) });
defineExtractor({ extract: ({ text }) => (text ? { a: 1 } : [{ b: new Date() }]) });
defineExtractor<{ first: boolean }>({ extract: async ({ text }, { first }) => (first ? postingsIn(text)[0] : postingsIn(text)) });
// @ts-expect-error Not a posting.
defineExtractor<object, Posting>({ extract: () => ({ title: 7 }) });
// @ts-expect-error Not a record.
defineExtractor({ extract: ({ text }) => text });
const [posting] = await extract<Posting>('{}', { type: 'json', fields: { title: '$.name', pay: { path: '$.pay', as: 'price' } } });
export const title: string | undefined = posting?.title;
await extract('', defineExtractor<{ marker: string }>({ extract: (_, { marker }) => ({ marker }) }), { options: { marker: 'x' } });
await crawl({ extract: ['table', { type: 'schema', types: 'Recipe' }, { type: 'selectors', fields: { a: 'b', c: { each: 'li', fields: { d: 'e' } } } }] });
// @ts-expect-error No such type of value.
await crawl({ extract: { type: 'selectors', fields: { pay: { selector: '.pay', as: 'money' } } } });
// @ts-expect-error Nor deeper down.
await crawl({ extract: [{ type: 'json', fields: { pay: { fields: { least: { path: '$.a', as: 'money' } } } } }] });
// @ts-expect-error JSON has paths.
await extract('', { type: 'json', fields: { pay: { selector: '.pay' } } });
// @ts-expect-error Not a number.
export const props: GossamerProps = { memory: 'large' };`;

/** Texts in the heavier libraries that outlast minifying. */
const MARKS = {
  '@aws-sdk': /AWS4-HMAC-SHA256|smithy/,
  cheerio: /cheerio object/,
  commander: /commander\.helpDisplayed/,
  undici: /UND_ERR_HEADERS_TIMEOUT/,
  zod: /ZodError/,
};

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  const app = join(home, source);
  const bin = join(app, 'node_modules/.bin/gossamer');
  beforeAll(async () => {
    if (!existsSync(app)) await install(folder(source, { 'package.json': '{}' }), await SOURCES[source]());
  });

  /** Those of the libraries whose code a command loaded. */
  async function packagesLoadedBy(name, ...args) {
    const coverage = folder(`${source}-${name}`);
    const output = await run(app, [bin, ...args], { NODE_V8_COVERAGE: coverage }).catch(String);
    const urls = readdirSync(coverage).flatMap((file) => JSON.parse(readFileSync(join(coverage, file), 'utf8')).result);
    const files = urls.filter(({ url }) => url.startsWith('file:')).map(({ url }) => fileURLToPath(url));
    const texts = files.filter(existsSync).map((file) => readFileSync(file, 'utf8'));
    // The bundler breaks long lines, also within strings.
    const code = texts.join().replaceAll('\\\n', '');
    return { output, packages: Object.keys(MARKS).filter((name) => MARKS[name].test(code)) };
  }

  test('crawls without installing the CDK or loading the AWS SDK', async () => {
    const { seeds, urls, fetched } = await startWeb(2, 5);
    const crawled = await packagesLoadedBy('crawl', 'crawl', ...seeds, '--delay', '0', '--name', 'web', '--json');
    expect(crawled.output).toContain('"exit":"FINISHED"');
    expect(fetched().sort()).toEqual(urls.sort());
    expect(crawled.packages).toEqual(['commander', 'undici', 'zod']);
    expect((await packagesLoadedBy('stack', 'status', 'web', '--stack', 'None')).packages).toContain('@aws-sdk');
    expect((await packagesLoadedBy('help', '--help')).packages).toEqual(['commander']);
    expect(readdirSync(join(app, 'node_modules')).filter((name) => /cdk|constructs/.test(name))).toEqual([]);
  });

  test("loads undici and the AWS SDK from the user's node_modules, and declares every library that it leaves there", () => {
    const home = join(app, 'node_modules/gossamer-crawler');
    const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));
    const files = readdirSync(join(home, 'dist'), { recursive: true }).filter((file) => file.endsWith('.js'));
    const imported = files
      .flatMap((file) =>
        parse(readFileSync(join(home, 'dist', file), 'utf8'))[0].flatMap(({ specifier }) => specifier ?? []),
      )
      .filter((path) => !path.startsWith('.') && !isBuiltin(path))
      .map((path) => /^(?:@[^/]+\/)?[^/]+/.exec(path)[0]);
    expect(imported).toEqual(expect.arrayContaining(['undici', '@aws-sdk/client-s3', 'pg']));
    expect(imported.filter((name) => !(name in dependencies || name in peerDependencies))).toEqual([]);
  });

  test('lists what it bundles, with the licence of each', () => {
    const read = (name) => readFileSync(join(app, 'node_modules/gossamer-crawler/dist', name), 'utf8');
    const { components } = JSON.parse(read('bundled.cdx.json'));
    const { version } = JSON.parse(readFileSync(join(checkout, 'node_modules/undici/package.json'), 'utf8'));
    expect(components.map(({ purl }) => purl)).toEqual(
      expect.arrayContaining([`pkg:npm/undici@${version}`, expect.stringMatching(/^pkg:npm\/%40aws-sdk\/client-s3@/)]),
    );
    const notices = read('NOTICES.txt');
    expect(components.filter(({ name, version }) => !notices.includes(`\n${name} ${version} (`))).toEqual([]);
    expect(notices).toContain('Undici contributors');
  });

  test("runs a user's module through the library", async () => {
    const { seeds } = await startWeb(1, 1);
    folder(source, {
      'heading.ts': `import { load } from 'cheerio';
        import { defineExtractor } from 'gossamer-crawler';
        export default defineExtractor({ extract: ({ text }) => ({ heading: load(text)('h1').text() }) });`,
      'main.mjs': `import { crawl } from 'gossamer-crawler';
        const run = await crawl({ seeds: '${seeds[0]}', extract: { type: 'module', module: 'heading.ts' } });
        for await (const { heading } of run.records()) console.log(heading);`,
    });
    expect(await run(app, ['node', 'main.mjs'])).toBe('0 0\n');
  });

  test('writes a project that synthesises, and whose types resolve', async () => {
    const project = folder(`${source}-project`, { 'typed.mts': TYPED_PROGRAM });
    await run(project, [bin, 'init', 'https://shop.example/', '--aws', '--contact', 'ops@example.com']);
    // The CDK is 200 MB. npm keeps a copy that it finds in place, if that has a version that the project asks for.
    const modules = join(checkout, 'node_modules');
    // The libraries have been installed once already. Only Gossamer must come from the project's own tarball.
    await run(project, ['cp', '-al', join(app, 'node_modules'), 'node_modules']);
    for (const name of ['gossamer-crawler', '.package-lock.json', '.bin'])
      rmSync(join(project, 'node_modules', name), { recursive: true });
    for (const name of ['aws-cdk', 'aws-cdk-lib', 'constructs'])
      symlinkSync(join(modules, name), join(folder(`${source}-project/node_modules`), name));
    await install(project);
    // The construct's test runs the CDK's own check of the template.
    await run(project, ['npx', '--no', 'cdk', 'synth', '--quiet', '--no-notices'], { CDK_VALIDATION: 'false' });
    const { Resources } = JSON.parse(readFileSync(join(project, 'cdk.out/Gossamer.template.json'), 'utf8'));
    const fetcher = Object.values(Resources).find(({ Properties }) => Properties?.Handler === 'fetcher.handler');
    const code = join(project, 'cdk.out', `asset.${fetcher.Properties.Code.S3Key.replace('.zip', '')}`);
    expect(readFileSync(join(code, 'fetcher.mjs'), 'utf8')).toContain('handler');

    const [, schema] = /\$schema=(.+)/.exec(readFileSync(join(project, 'seeds/shop.example.yaml'), 'utf8'));
    expect(JSON.parse(readFileSync(join(project, 'seeds', schema), 'utf8')).properties).toHaveProperty('seeds');
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --types node --typeRoots'.split(' ');
    await run(project, [join(modules, '.bin/tsc'), ...flags, join(modules, '@types'), 'typed.mts']);
  });
});
