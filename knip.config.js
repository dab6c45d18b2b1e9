/** Finds files, exports and dependencies that nothing uses. */
import { serverEntries } from './scripts/bundle.js';

export default {
  entry: [
    ...Object.values(serverEntries),
    'bench/{main,bystander-client,bare-server}.ts',
    'e2e/drills/main.ts',
    'examples/*.js',
    'e2e/suites/main.ts',
    'scripts/*.{js,cjs}',
    'e2e/**/*.{spec,test}.ts',
    'e2e/**/*.config.js',
    'e2e/soak/probe.cjs',
    'e2e/peers/support/install.js',
  ],
  // A project of its own, which is installed elsewhere.
  ignore: ['e2e/peers/tools/serializers/**'],
  // The handlers of Kafka's requests are found by walking their module.
  ignoreIssues: {
    'lib/broker/listeners/kafka/requests/**': ['exports'],
    'e2e/peers/vitest.config.js': ['unresolved'],
  },
  // Scripts start the first by name, and Next brings the second.
  ignoreDependencies: ['prettier', 'postcss'],
  ignoreExportsUsedInFile: true,
};
