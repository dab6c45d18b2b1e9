import { pino } from 'pino';
import { isRefusal } from './refusal';
import { messageOf } from './words';

export interface Log {
  /** `text` is how it reads on a terminal, where that should be more than the message. */
  info(this: void, message: string, fields?: object, text?: string): void;
  warn(this: void, message: string): void;
  error(this: void, error: unknown): void;
}

/** Information goes to standard output, and trouble to standard error. */
export function createLog(format: 'text' | 'json'): Log {
  const [out, err] = [process.stdout, process.stderr].map((stream) => {
    // A closed pipe would otherwise raise an error with each attempt to log the last one.
    stream.on('error', () => undefined);
    const readable = {
      write: (line: string) => stream.write(`${(JSON.parse(line) as { text: string }).text}\n`),
    };
    return pino(
      {
        base: null,
        messageKey: 'message',
        timestamp: pino.stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
        redact: { paths: format === 'json' ? ['text'] : [], remove: true },
      },
      format === 'json' ? stream : readable,
    );
  });
  return {
    info: (message, fields, text = message) => out!.info({ ...fields, text }, message),
    warn: (message) => err!.warn({ text: `sluice: ${message}` }, message),
    error(error) {
      // A refusal is expected, and its message says all.
      const stack = error instanceof Error && !isRefusal(error) ? error.stack : undefined;
      err!.error({ stack, text: `sluice: ${stack ?? messageOf(error)}` }, messageOf(error));
    },
  };
}
