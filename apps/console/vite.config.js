import { readFileSync } from 'node:fs';
import { defaultClientConditions, defineConfig } from 'vite';
import { parse } from 'yaml';

const example = parse(readFileSync(new URL('../../examples/newsroom.yaml', import.meta.url), 'utf8'));

export default defineConfig({
  define: { EXAMPLE_TEAM: JSON.stringify(example) },
  resolve: { conditions: ['muster-source', ...defaultClientConditions] },
  build: {
    // The content security policy allows no fonts or styles from data: URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      checks: { pluginTimings: false, moduleLevelDirective: false },
      // Left to itself, the bundler makes dozens of tiny files of what many pages share.
      output: { codeSplitting: { groups: [{ name: 'shared', minShareCount: 4 }] } },
    },
  },
  server: { proxy: { '/v1': process.env.MUSTER_URL ?? 'http://127.0.0.1:7700' } },
});
