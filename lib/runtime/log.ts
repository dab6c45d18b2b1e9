import { isRefusal } from '@/lib/support/refusal';

export interface Log {
  /** `text` is how it reads on a terminal, where that should be more than the message. */
  info(message: string, fields?: object, text?: string): void;
  error(this: void, error: unknown): void;
}

export function createLog(format: 'text' | 'json'): Log {
  // A closed pipe would otherwise raise an error with each attempt to log the last one.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const line = (level: string, message: string, fields?: object): string =>
    JSON.stringify({ time: new Date().toISOString(), level, message, ...fields });
  return {
    info: (message, fields, text = message) =>
      process.stdout.write(`${format === 'json' ? line('info', message, fields) : text}\n`),
    error: (error) => {
      const message = error instanceof Error ? error.message : String(error);
      const stack = error instanceof Error && !isRefusal(error) ? error.stack : undefined;
      process.stderr.write(
        `${format === 'json' ? line('error', message, { stack }) : `sluice: ${stack ?? message}`}\n`,
      );
    },
  };
}
