import next from 'eslint-config-next/core-web-vitals';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import imports from 'eslint-plugin-import-x';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

/** The folders of lib/, lowest first. Each may import only those in the rows above it. */
const layers = [
  ['support'],
  ['model'],
  ['wire'],
  ['broker'],
  ['clusters'],
  ['monitor', 'messages', 'access'],
  ['registry'],
  ['api'],
  ['cli', 'mcp'],
  ['runtime'],
];
const tests = ['**/*.test.{ts,tsx}', '**/testing/**', 'e2e/**'];
const inLib = (folders) => folders.map((folder) => `lib/${folder}`);

const zones = [
  { target: 'lib', from: ['app', 'components'], message: 'lib/ knows nothing of the pages.' },
  ...layers
    .flatMap((row, index) =>
      row.map((folder) => ({
        target: `lib/${folder}`,
        from: inLib(
          layers
            .slice(index)
            .flat()
            .filter((other) => other !== folder),
        ),
        message: `lib/${folder} may import only the layers below it. Shared plumbing belongs in lib/support.`,
      })),
    )
    .filter(({ from }) => from.length > 0),
  {
    target: ['lib/!(broker|clusters)/**', 'lib/clusters/*.ts', 'lib/clusters/!(bundled)/**'],
    from: 'lib/broker',
    message: 'Only lib/clusters/bundled imports the broker.',
  },
  {
    target: 'lib/clusters/bundled',
    from: 'lib/broker',
    except: ['./index.ts'],
    message: 'Use the broker’s entry.',
  },
  {
    target: 'lib/!(messages)/**',
    from: ['lib/messages/scans', 'lib/messages/explorer', 'lib/messages/files'],
    message: 'Payloads leave lib/messages only through a TopicReader.',
  },
  {
    target: ['app', 'components'],
    from: 'lib',
    except: ['./model', './support'],
    message: 'Pages reach the server through the API alone.',
  },
];

const structure = {
  files: ['{app,components,lib}/**/*.{ts,tsx}'],
  ignores: tests,
  plugins: { 'import-x': imports },
  settings: {
    'import-x/extensions': ['.ts', '.tsx'],
    'import-x/resolver-next': [createTypeScriptImportResolver()],
  },
  rules: {
    'import-x/no-restricted-paths': ['error', { zones }],
    'import-x/no-cycle': ['error', { ignoreExternal: true }],
  },
};

export default defineConfig(
  globalIgnores(['.next', 'dist', 'next-env.d.ts', 'test-results', 'playwright-report']),
  { files: ['app/**/*.{ts,tsx}', 'components/**/*.{ts,tsx}'], extends: [next] },
  { files: ['**/*.{js,ts,tsx}'], extends: [typescript.configs.recommended] },
  {
    files: ['{app,components,lib,bench}/**/*.{ts,tsx}'],
    ignores: tests,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Otherwise the import stays for its side effects, and takes its whole module into a page.
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  structure,
  // Only commands print. All else goes through the log, which may be JSON.
  { files: ['lib/**'], ignores: [...tests, 'lib/{runtime,cli}/**'], rules: { 'no-console': 'error' } },
);
