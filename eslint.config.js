import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

/** The folders of lib/, lowest first. Each may import only those before it. */
const layers = [
  'support',
  'model',
  'wire',
  'broker',
  'clusters',
  'monitor',
  'messages',
  'access',
  'registry',
  'api',
  'runtime',
];
const tests = ['**/*.test.{ts,tsx}', 'e2e/**'];

const layering = layers.map((layer, index) => ({
  files: [`lib/${layer}/**`],
  ignores: tests,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          { group: ['@/app/*', '@/components/*'], message: 'lib/ knows nothing of the pages.' },
          ...layers.slice(index + 1).map((higher) => ({
            group: [`@/lib/${higher}/*`, `../**/${higher}/*`],
            message: `lib/${layer} lies below lib/${higher} and may not import it.`,
          })),
        ],
      },
    ],
  },
}));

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
  layering,
);
