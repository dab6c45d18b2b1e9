const SERVER_COMMANDS = ['backup', 'reset-password'];
const CLIENT_FLAGS = /^(--(url|cluster|json|yes|wait|reason)(=|$)|-y$)/;

/** Loads either the server or the client of a running one, so that neither waits for the other's code. */
export async function main(argv: string[], options?: { dev?: boolean }): Promise<void> {
  const args = argv.slice(2);
  const [first = '--'] = args;
  const isClient = first.startsWith('-') ? CLIENT_FLAGS.test(first) : !SERVER_COMMANDS.includes(first);
  if (isClient) process.exitCode = await (await import('@/lib/cli/program')).runCommand(args);
  else await (await import('./server-command')).runServerCommand(argv, options);
}
