/** Each layer may import those before it, and no other. */
const LAYERS = [
  '[^/]+(?<!index)\\.ts$',
  'job/',
  'backends/',
  'scope/',
  'fetch/',
  'document/',
  'threads/',
  'markdown/',
  'products/',
  'pipeline/',
  'browser/',
  'archive/',
  'seeds/',
  'login/',
  'frontier/',
  'run/',
  'reader/',
  'exports/',
  'worker/',
  'delivery/',
  'report/',
  'query/',
  'checkpoint/',
  'import/',
  'controller/',
  'operations/',
  'api/',
  'console/',
  'library/',
  'index\\.ts$',
  'cli/',
];

const inLib = (layers) => `^lib/(${layers.join('|')})`;
const never = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) =>
      never('imports-point-one-way', { path: inLib([layer]) }, { path: inLib(LAYERS.slice(index + 1)) }),
    ),
    never('every-folder-is-a-layer', {}, { path: '^lib/', pathNot: inLib(LAYERS) }),
    never('lib-stands-alone', { path: '^lib/' }, { path: '^(infra|functions|scripts|bench|example|test)/' }),
    never('no-cycles', {}, { circular: true }),
    never('only-back-ends-store', { pathNot: '^lib/backends/' }, { path: 'node_modules/(@aws-sdk|libsql)/' }),
    never('only-infra-uses-the-cdk', { pathNot: '^infra/' }, { path: 'node_modules/(aws-cdk-lib|constructs)/' }),
    never('imports-resolve', {}, { couldNotResolve: true, dependencyTypesNot: ['type-only'] }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
