import { existsSync, readdirSync, rmSync } from 'node:fs';
import { bundle, serverEntries } from './bundle.js';
import { writeLicences } from './licences.js';

// Chunks are named by their content, so old ones would pile up.
for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (/\.js(\.map)?$/.test(name)) rmSync(`dist/${name}`);
}

const { metafile } = await bundle(serverEntries);
writeLicences('server', Object.keys(metafile.inputs));
