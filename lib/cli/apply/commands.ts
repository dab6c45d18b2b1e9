import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { stringify } from 'yaml';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { endpoints } from '@/lib/model/api/endpoints';
import { callUntyped, type UntypedCall } from '@/lib/model/api/untyped-call';
import { counted } from '@/lib/support/words';
import { type CommonOptions, Connection } from '../connection';
import { Failure } from '../failure';
import { act } from '../perform';
import { confirm, print, printable, progress, tell } from '../terminal';
import { readSections } from './file';
import { openLive, planSteps, readCluster, type Step } from './plan';
import type { Live } from './resource';

type Options = CommonOptions & { prune?: boolean };

const SIGNS = { create: '+', update: '~', delete: '-', impossible: '!' };

export function addApplyCommands(program: Command): void {
  const define = (
    usage: string,
    description: string,
    run: (options: Options, file: string) => Promise<void>,
  ): Command => {
    const command = program.command(usage).description(description);
    return command.action(() => run(command.optsWithGlobals<Options>(), command.args[0]!));
  };
  const prune = ['--prune', 'also remove what the file’s sections leave out'] as const;
  define('apply <file>', 'Make a cluster match a YAML file', apply).option(...prune);
  define('plan <file>', 'Show what apply would change, and exit with 3 if there is anything', plan).option(
    ...prune,
  );
  define('dump [file]', 'Write the file from a cluster, or print it', dump);
}

function showPlan(steps: (Step & { effect?: string })[], { cluster }: Live, { json }: Options): void {
  if (json) {
    const changes = steps.map(({ action, subject, detail = null, effect = null }) => ({
      action,
      subject,
      detail,
      effect,
    }));
    return print(JSON.stringify({ cluster: cluster.id, changes }, null, 2));
  }
  if (steps.length === 0) return print(printable(`${cluster.name} matches the file. No changes.`));
  for (const { action, subject, detail, effect } of steps) {
    print(printable(`${SIGNS[action]} ${subject}${detail ? `: ${detail}` : ''}`));
    if (effect) print(printable(`    ${effect}`));
  }
}

async function plan(options: Options, file: string): Promise<void> {
  const sections = await readSections(file);
  const live = await openLive(new Connection(options), options.prune);
  const steps = await planSteps(live, sections);
  showPlan(steps, live, options);
  if (steps.length > 0)
    throw new Failure(
      'drift',
      `${live.cluster.name} differs from the file in ${counted(steps.length, 'way')}.`,
    );
}

async function apply(options: Options, file: string): Promise<void> {
  const sections = await readSections(file);
  const connection = new Connection(options);
  const live = await openLive(connection, options.prune);
  const steps: (Step & { call?: UntypedCall; effect?: string })[] = await planSteps(live, sections);
  for (const step of steps) {
    if (!step.call) continue;
    step.call = {
      ...step.call,
      params: { cluster: live.cluster.id, ...step.call.params },
      reason: options.reason,
    };
    if (!(endpoints[step.call.name] as Endpoint).preview) continue;
    const { seen, summary } = await callUntyped(live.api, { ...step.call, dryRun: true });
    Object.assign(step, { call: { ...step.call, seen }, effect: summary });
  }
  showPlan(steps, live, options);
  if (steps.length === 0) return;
  if (steps.some(({ call }) => !call))
    throw new Failure('failed', 'Nothing was changed, because the lines with ! cannot be done.');
  // A script that only adds things risks nothing, so it needs no --yes.
  const onlyAdds = steps.every(({ action }) => action === 'create');
  if (!options.yes && (process.stdin.isTTY || !onlyAdds))
    await confirm(`Make ${counted(steps.length, 'change')} on ${live.cluster.name}?`);

  for (const [index, { subject, call }] of steps.entries()) {
    await act(connection, call!).catch((error: unknown) => {
      tell(
        printable(
          `Stopped at ${subject}, after ${index} of ${counted(steps.length, 'change')}. Apply again to go on.`,
        ),
      );
      throw error;
    });
    progress(`${index + 1} of ${steps.length}`);
  }
  tell(`Made ${counted(steps.length, 'change')}.`);
}

async function dump(options: Options, file: string | undefined): Promise<void> {
  const sections = await readCluster(await openLive(new Connection(options)));
  const withoutNulls = (_: unknown, value: unknown): unknown => value ?? undefined;
  const content = options.json
    ? JSON.stringify(sections, withoutNulls, 2)
    : stringify(sections, withoutNulls).trimEnd();
  if (file === undefined || file === '-') print(content);
  else await writeFile(file, `${content}\n`);
}
