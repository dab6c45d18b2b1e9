import { EventSourceParserStream } from 'eventsource-parser/stream';
import { ApiError } from '@/lib/model/api/client';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { endpoints } from '@/lib/model/api/endpoints';
import type { Message, ScanProgress } from '@/lib/model/api/messages';
import { type Fields, pathOf, type UntypedCall } from '@/lib/model/api/untyped-call';
import type { ErrorBody } from '@/lib/model/api/values';
import { amount } from '@/lib/support/words';
import type { Connection } from './connection';
import { Failure } from './failure';
import { messageLine, render } from './render';
import { print, printable, progress, tell } from './terminal';

const inWords = ({ scanned, total, matched }: ScanProgress): string =>
  `Read ${amount(scanned)} of ${amount(total)}, and ${amount(matched)} matched.`;

/** Such as the nodes that a tail had to skip. */
const notes = (data: Fields): string => (Object.values(data).flat().length > 0 ? `\n${render(data)}` : '');

/** A script must not take part of a topic for all of it. */
export function reportProblems({ problems }: Fields): void {
  if (Array.isArray(problems) && typeof problems[0] === 'string')
    throw new Failure('failed', `Some messages could not be read. ${printable(problems.join(' '))}`);
}

/** Prints messages as they come, one a line. What the stream says about itself goes to standard error. */
export async function followStream(connection: Connection, call: UntypedCall): Promise<void> {
  const { events: schemas = {} }: Endpoint = endpoints[call.name];
  const { json } = connection.options;
  const { body } = await connection.send(pathOf(call));
  const events = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  let latest: Fields | undefined;
  for await (const { event, data: text } of events as unknown as AsyncIterable<{
    event: string;
    data: string;
  }>) {
    const data = JSON.parse(text) as Fields;
    if (event === 'failed') throw new ApiError(500, data as ErrorBody);
    if (event === 'messages') {
      const lines = (data as unknown as Message[]).map((message) =>
        json ? JSON.stringify(message) : messageLine(message),
      );
      if (lines.length > 0) print(lines.join('\n'));
    } else if (event === 'progress') progress('scanned' in data ? inWords(data as ScanProgress) : 'Working…');
    else if (!schemas.messages) latest = { ...latest, ...(Array.isArray(data) ? { [event]: data } : data) };
    else if (event === 'done')
      tell(inWords(data as ScanProgress) + (data.next ? ' Raise --limit for more.' : ''));
    else if (event === 'ready') tell(`Waiting for messages. Ctrl-C stops.${notes(data)}`);
    else tell(`${event}: ${render(data)}`);
    if (event !== 'done') continue;
    if (latest) print(json ? JSON.stringify(latest, null, 2) : render(latest));
    return reportProblems(data);
  }
  throw new Failure('unreachable', 'Sluice ended the stream.');
}
