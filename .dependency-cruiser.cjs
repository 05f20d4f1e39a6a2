const tests = '\\.test\\.ts$|/testing/';

module.exports = {
  forbidden: [
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unknown-import', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'rules-are-pure',
      comment: 'The rules import no framework, no database and no I/O.',
      severity: 'error',
      from: { path: '^libs/(team|account|rules|json)/' },
      to: {
        pathNot:
          '^libs/(team|account|rules|json)/|(^|/)node_modules/(ajv|re2js|markdown-it|fastest-levenshtein|croner|xstate)/|^(node:)?util$',
      },
    },
    { name: 'libs-know-no-app', severity: 'error', from: { path: '^libs/' }, to: { path: '^apps/' } },
    {
      name: 'only-apps-use-the-service',
      severity: 'error',
      from: { path: '^libs/', pathNot: '^libs/service/' },
      to: { path: '^libs/service/' },
    },
    {
      name: 'runtime-knows-no-kind-of-stream',
      severity: 'error',
      from: { path: '^libs/(log|runtime|cluster)/' },
      to: { path: '^libs/', pathNot: '^libs/(log|runtime|cluster|nats|rules|json)/' },
    },
    {
      name: 'client-runs-in-a-browser',
      severity: 'error',
      from: { path: '^libs/client/' },
      to: { pathNot: '^libs/client/|(^|/)node_modules/eventsource-parser/' },
    },
    {
      name: 'libs-are-entered-by-their-index',
      severity: 'error',
      from: { path: '^(apps/[^/]+|libs/[^/]+)/' },
      to: { path: '^libs/', pathNot: '^$1/|^libs/[^/]+/src/index\\.ts$' },
    },
    {
      name: 'console-uses-only-the-client',
      severity: 'error',
      from: { path: '^apps/console/' },
      to: { path: '^(apps|libs)/', pathNot: '^apps/console/|^libs/client/' },
    },
    {
      name: 'no-dev-dependency',
      comment: 'The console is bundled, so what it imports is not needed to run it.',
      severity: 'error',
      from: { pathNot: '^apps/console/' },
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['npm'] },
    },
  ],
  options: {
    exclude: tests,
    doNotFollow: 'node_modules',
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['muster-source', 'import', 'require', 'node', 'default'],
    },
  },
};
