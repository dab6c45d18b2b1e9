/** The build copies other people's code into Sluice's own files, so their licences must travel with it. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes dist/licences/<part>.txt for the packages that hold these source files. */
export function writeLicences(part, sources) {
  const directories = new Set(
    sources.flatMap((path) => /node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...directories]
    .filter((directory) => existsSync(join(directory, 'package.json')))
    .sort()
    .map((directory) => {
      const {
        name,
        version,
        license = 'see below',
      } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
      const texts = readdirSync(directory, { withFileTypes: true })
        .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
        .map((entry) => readFileSync(join(directory, entry.name), 'utf8').trim());
      return [`${name} ${version} (${license})`, ...texts].join('\n\n');
    });
  mkdirSync('dist/licences', { recursive: true });
  writeFileSync(
    `dist/licences/${part}.txt`,
    [`These packages are bundled into Sluice’s ${part}.`, ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) +
      '\n',
  );
}
