/**
 * Leaves out of the server what two packages load at each start and Sluice never calls. Of the Kafka client it
 * uses one connection, and none of the producers and consumers whose options Ajv checks.
 */
import { join } from 'node:path';

const KAFKA = /@platformatic[\\/]kafka[\\/]dist/;

const standIns = {
  'no-locales': 'export {};',
  'no-ajv': `export class Ajv2020 {
    addKeyword() {}
    compile() { return () => { throw new Error('scripts/trim-packages.js has left Ajv out.'); }; }
  }`,
};

export const trimPackages = {
  name: 'trim-packages',
  setup({ onResolve, onLoad }) {
    const standIn = (path) => ({ path, namespace: 'stand-in' });
    onResolve({ filter: /^\.\.\/locales\/index\.js$/ }, ({ importer }) =>
      /node_modules[\\/]zod[\\/]/.test(importer) ? standIn('no-locales') : undefined,
    );
    onResolve({ filter: /^ajv\/dist\/2020\.js$/ }, ({ importer }) =>
      KAFKA.test(importer) ? standIn('no-ajv') : undefined,
    );
    // Its modules only define things, but its package.json does not say so.
    onResolve({ filter: /^\.\.?\/.*\.js$/ }, ({ path, importer, resolveDir }) =>
      KAFKA.test(importer) ? { path: join(resolveDir, path), sideEffects: false } : undefined,
    );
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ contents: standIns[path] }));
  },
};
