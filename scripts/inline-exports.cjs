/** A loader for the pages' build. It runs a module, and gives the browser its exports as plain data. */
const { resolve } = require('node:path');
const { buildSync } = require('esbuild');

module.exports = function inlineExports() {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [this.resourcePath],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    write: false,
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) this.addDependency(resolve(input));
  const evaluated = {};
  new Function('module', 'require', outputFiles[0].text)(evaluated, require);
  return Object.entries(evaluated.exports)
    .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
    .join('\n');
};
