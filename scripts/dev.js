/** Runs Sluice with pages that reload as they are edited, and starts the server again when its code changes. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { ensureInstalled, stopWithParent } from './setup.js';

if (process.env.npm_lifecycle_event) stopWithParent();
ensureInstalled();
const { watchServer } = await import('./bundle.js');

let server;
async function stop() {
  if (server?.exitCode === null && server.signalCode === null)
    await Promise.all([once(server, 'exit'), server.kill()]);
}

await watchServer(async () => {
  if (server) console.error('The server’s code has changed. Restarting…');
  await stop();
  server = fork(new URL('./dev-server.js', import.meta.url), process.argv.slice(2), {
    execArgv: ['--enable-source-maps'],
  });
});
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stop().then(() => process.exit()));
