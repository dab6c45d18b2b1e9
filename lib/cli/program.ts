import { text } from 'node:stream/consumers';
import { Argument, Command, CommanderError, Option } from 'commander';
import { messageOf } from '@/lib/support/words';
import { addApplyCommands } from './apply/commands';
import { completions, completionScripts } from './completion';
import { type CommonOptions, Connection } from './connection';
import { addEndpointCommands } from './endpoint-commands';
import { exitCodeOf, exitCodes } from './failure';
import { perform } from './perform';
import { print, printable, tell } from './terminal';

const EPILOGUE = `
SLUICE_TOKEN holds the token. Plain \`sluice\` starts the server.

Exit codes: 1 failed, 2 bad usage, 3 drift, 4 not found, 5 not allowed,
6 unreachable, 7 not confirmed, 8 waiting for approval.`;

/** Runs a command against a running Sluice, and gives the exit code. */
export async function runCommand(args: string[]): Promise<number> {
  const program = new Command('sluice')
    .description('Work with a running Sluice.')
    .addOption(
      new Option('--url <URL>', 'where Sluice is').env('SLUICE_URL').default('http://127.0.0.1:4171'),
    )
    .addOption(new Option('--cluster <ID>', 'needed when there are several').env('SLUICE_CLUSTER'))
    .option('--json', 'print JSON; a stream prints one message a line')
    .option('-y, --yes', 'do not ask before a destructive action')
    .option('--wait', 'wait for a second person, where one must approve')
    .option('--reason <TEXT>', 'why, for the audit trail')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', EPILOGUE)
    .showHelpAfterError('Add --help for the usage.')
    .exitOverride();
  addApplyCommands(program);
  addPublish(program);
  addEndpointCommands(program, (word) => args.includes(word));
  program
    .command('completion')
    .description('Print a script that completes commands, as in: source <(sluice completion bash)')
    .addArgument(new Argument('<shell>').choices(Object.keys(completionScripts)))
    .action((shell: keyof typeof completionScripts) => print(completionScripts[shell]));
  program
    .command('complete [words...]', { hidden: true })
    .action((words: string[]) => print(completions(program, words).join('\n')));

  // A reader such as `head` leaves once it has enough.
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) =>
    process.exit(code === 'EPIPE' ? 0 : exitCodes.failed),
  );
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    const isPrinted = error instanceof CommanderError && error.name !== 'InvalidArgumentError';
    if (!isPrinted) tell(`sluice: ${messageOf(error).split('\n').map(printable).join('\n')}`);
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCodes.usage;
    return exitCodeOf(error);
  }
}

function addPublish(program: Command): void {
  const command = program
    .command('publish <topic> [values...]')
    .description('Publish each value, or else standard input as one message')
    .option('--key <TEXT>')
    .action(async (topic: string, values: string[], { key }: { key?: string }) => {
      const connection = new Connection(command.optsWithGlobals<CommonOptions>());
      const given =
        values.length > 0 ? values : [{ base64: await text(process.stdin.setEncoding('base64')) }];
      await perform(connection, {
        name: 'message.publish',
        params: { cluster: await connection.cluster(), topic },
        body: { messages: given.map((value) => ({ key, value })) },
      });
    });
}
