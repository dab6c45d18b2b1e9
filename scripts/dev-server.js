import { main } from '../dist/main.js';

process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));
await main(process.argv, { dev: true });
