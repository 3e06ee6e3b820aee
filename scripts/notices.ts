/** Says which libraries are in the bundles, since a user's updates and overrides do not reach those copies. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

export interface Library {
  name: string;
  version: string;
  /** An SPDX expression. */
  license: string;
  texts: string[];
}

/** Those that allow bundling into an MIT package that passes on their notices. */
const ALLOWED = /^(MIT(-0)?|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|CC0-1\.0|Unlicense|Zlib|MPL-2\.0)$/;

const isAllowed = (expression: string): boolean =>
  expression
    .replace(/[()]/g, '')
    .split(' AND ')
    .every((choices) => choices.split(' OR ').some((id) => ALLOWED.test(id)));

function libraryIn(folder: string): Library {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Library;
  if (typeof license !== 'string' || !isAllowed(license))
    throw new Error(
      `${name} cannot be bundled under its licence (${JSON.stringify(license)}). See scripts/notices.ts.`,
    );
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|notice|copying)/i.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  return { name, version, license, texts };
}

/** Every release of a package whose code is in a bundle, once each and by name. */
export function bundledLibraries(bundles: Pick<Metafile, 'inputs'>[]): Library[] {
  const inputs = bundles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((path) => /[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const releases = new Map([...folders].map(libraryIn).map((it) => [`${it.name} ${it.version}`, it]));
  return [...releases.keys()].sort().map((release) => releases.get(release)!);
}

export function notices(libraries: Library[]): string {
  const opening = "Gossamer's bundles hold code of these packages. The source of each is its release on npm.";
  const entries = libraries.map(({ name, version, license, texts }) =>
    [`${name} ${version} (${license})`, ...texts].join('\n\n'),
  );
  return `${[opening, ...entries].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

const componentOf = ({ name, version, license }: Omit<Library, 'texts'>): object => ({
  type: 'library',
  name,
  version,
  purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
  licenses: [{ expression: license }],
});

/** In CycloneDX, which vulnerability and licence scanners read. */
export const billOfMaterials = (libraries: Library[]): object => ({
  bomFormat: 'CycloneDX',
  specVersion: '1.5',
  version: 1,
  metadata: { component: componentOf(manifest) },
  components: libraries.map(componentOf),
});
