import { Command, Option } from 'commander';
import { z } from 'zod';
import { backUp } from './backup';
import { configure } from './configuration';
import { limitDeadBuffers, limitLargeHeap, raiseHeapFloor, shrinkWhenCalm } from './garbage-collection';
import { version } from './installation';
import { createLog, type Log } from '@/lib/support/log';
import { flagName, readSettings } from './read-settings';
import { resetPassword } from './reset-password';
import { type Running, start } from './server';
import { type Flag, flags } from './settings';

/** Just inside the three seconds that a stop is promised to take. */
const STOP_LIMIT_MS = 2800;

export async function runServerCommand(argv: string[], { dev = false } = {}): Promise<void> {
  const program = new Command('sluice')
    .description('A console for message queues, with a durable broker for NSQ and Kafka clients built in.')
    .version(version)
    .option('--config <FILE>', 'a YAML file with any of these settings, and more clusters and alerts')
    .addHelpText(
      'after',
      '\nEach flag has a variable: --data-dir is SLUICE_DATA_DIR.\n\n`sluice help` lists the commands that work with a running Sluice, such as topics, tail and apply.',
    )
    .showHelpAfterError('Run sluice --help for the flags.')
    .helpCommand(false);
  for (const [key, flag] of Object.entries(flags)) program.addOption(optionFor(key, flag));
  program.option('--no-broker', 'do not run it').option('--no-auto-create-topics', 'do not let it');

  program.action(async (options: Record<string, unknown>) => {
    const settings = readSettings(options, process.env);
    const log = createLog(settings.logFormat);
    const configuration = configure(settings);
    if (configuration.brokerSettings) raiseHeapFloor();
    shrinkWhenCalm();
    limitDeadBuffers();
    limitLargeHeap();
    const starting = start(configuration, { dev, log });
    stopOnSignal(starting, log);
    announce(await starting, log);
  });
  program
    .command('backup <DIR>')
    .description('have the running Sluice write a consistent copy of its data')
    .action((directory: string) => backUp(readSettings(program.opts(), process.env), directory));
  program
    .command('reset-password <USER>')
    .description('print a one-time link with which a user chooses a new password')
    .action((user: string) => resetPassword(readSettings(program.opts(), process.env), user));

  try {
    await program.parseAsync(argv);
  } catch (error) {
    createLog('text').error(error);
    process.exit(1);
  }
}

function optionFor(key: string, { value, many, help, schema }: Flag): Option {
  const usual = schema instanceof z.ZodDefault && value && !many ? String(schema.parse(undefined)) : '';
  const note = many ? ' (repeatable)' : usual && ` (default: ${usual})`;
  const option = new Option(value ? `${flagName(key)} <${value}>` : flagName(key), help + note);
  return many ? option.argParser((item, items: string[] = []) => [...items, item]) : option;
}

function announce({ url, addresses, attached, firstAdminLink }: Running, log: Log): void {
  const rows: [label: string, value: string | string[] | undefined][] = [
    ['Console', url],
    ['NSQ', addresses?.nsq],
    ['NSQ HTTP', addresses?.nsqHttp],
    ['NSQ lookup', addresses?.lookup],
    ['Kafka', addresses?.kafka],
    ['Registry', addresses?.registry],
    ['Attached', attached.join(', ')],
  ];
  const table = rows
    .filter(([, value]) => value)
    .map(([label, value]) => `  ${label.padEnd(12)}${String(value)}\n`);
  const invitation = firstAdminLink
    ? `\nCreate the first admin with this link, which works once:\n\n  ${firstAdminLink}\n`
    : '';
  log.info(
    'Sluice is ready',
    { version, url, addresses, attached, firstAdminLink },
    `Sluice ${version} is ready\n\n${table.join('')}${invitation}`,
  );
}

function stopOnSignal(starting: Promise<Running>, log: Log): void {
  let stopping = false;
  const stop = (): void => {
    // Ctrl-C under npm arrives twice.
    if (stopping) return;
    stopping = true;
    setTimeout(() => {
      log.error('The stop took too long and was cut short. Nothing that was acknowledged is lost.');
      process.exit(1);
    }, STOP_LIMIT_MS);
    starting
      .then((running) => running.stop())
      .then(
        () => process.exit(0),
        (error: unknown) => {
          log.error(error);
          process.exit(1);
        },
      );
  };
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, stop);
}
