'use client';

import { FileDown, Link2, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { downloadUrl, withBasePath } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { isPrintable, toHex, toRaw } from './bytes';
import { Payload } from './payload';
import { Button, buttonClass } from '@/components/ui/button';
import { copy } from '@/components/ui/copy';
import type { Closable } from '@/components/ui/dialog';
import { Size } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Properties, Toolbar } from '@/components/ui/page';
import { Section, SidePanel } from '@/components/ui/side-panel';
import { Status, Tag } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { Message, Reading } from '@/lib/model/api/messages';
import type { MessageLocation } from '@/lib/model/api/monitoring';
import type { Bytes } from '@/lib/model/api/values';
import { CONSUMER_STATES } from './consumer-states';
import { CompareButton } from './explorer/comparison';
import { FieldTree } from './explorer/field-tree';
import { Marked } from './marked';
import { filterOf, parsePosition, useMessageParams } from './params';
import { PublishDialog } from './publish-dialog';
import { ValueView } from './value-view';

const FORMATS: Record<Reading['format'], string> = {
  null: 'No value',
  json: 'JSON',
  text: 'Text',
  binary: 'Bytes',
  msgpack: 'MessagePack',
  avro: 'Avro',
  protobuf: 'Protobuf',
  jsonSchema: 'JSON Schema',
};

/** The message that the URL names, if it names one. */
export function StoredMessagePanel({ topic }: { topic: string }): ReactNode {
  const [{ message }, setParams] = useMessageParams();
  const position = parsePosition(message);
  if (!position) return null;
  return (
    <SidePanel
      title={`Partition ${position.partition}, offset ${position.offset}`}
      onClose={() => void setParams({ message: '' })}
    >
      <StoredMessage key={message} at={{ topic, ...position }} />
    </SidePanel>
  );
}

export function MessagePanel({
  topic,
  message,
  onClose,
}: Closable & { topic: string; message: Message }): ReactNode {
  return (
    <SidePanel title="Message" onClose={onClose}>
      <Toolbar>
        <ResendButton topic={topic} message={message} />
      </Toolbar>
      <Contents message={message} />
      <FieldTree message={message} />
    </SidePanel>
  );
}

function StoredMessage({ at }: { at: MessageLocation }): ReactNode {
  const { decoder, text, ignoreCase, regex, unmask } = filterOf(useMessageParams()[0]);
  const cluster = useCluster().id;
  const { topic, partition, offset } = at;
  const answer = useFetched('message.get', {
    cluster,
    ...at,
    query: { decoder, text, ignoreCase, regex, unmask },
  });
  const copyLink = () => void copy(location.origin + withBasePath(links.message(cluster, at)), 'the link');
  return (
    <Loaded answer={answer} height="h-64">
      {(message) => (
        <>
          <Toolbar>
            <ResendButton topic={topic} message={message} />
            <CompareButton message={message} />
            <Button small icon={Link2} onClick={copyLink}>
              Copy link
            </Button>
            <a
              download
              className={buttonClass({ small: true })}
              href={downloadUrl('message.export', {
                cluster,
                topic,
                query: { partition, from: offset, limit: 1, unmask },
              })}
            >
              <FileDown /> Save
            </a>
          </Toolbar>
          <Contents message={message} />
          <Section title="Consumers">
            {message.consumers.length === 0 && <p className="text-muted">Nothing reads this topic.</p>}
            <ul aria-label="Consumers">
              {message.consumers.map((consumer) => (
                <li
                  key={`${consumer.kind}/${consumer.name}`}
                  className="flex items-center gap-2 border-t py-1"
                >
                  <NameLink href={links.subject(cluster, { ...consumer, topic })}>{consumer.name}</NameLink>
                  <span className="mr-auto text-muted">{consumer.kind}</span>
                  <Status tone={CONSUMER_STATES[consumer.state][0]}>
                    {CONSUMER_STATES[consumer.state][1]}
                  </Status>
                </li>
              ))}
            </ul>
          </Section>
          <FieldTree message={message} />
        </>
      )}
    </Loaded>
  );
}

function ResendButton({ topic, message }: { topic: string; message: Message }): ReactNode {
  return (
    <DialogButton
      small
      name="message.publish"
      icon={Send}
      refusal={
        message.masked
          ? 'This would send its masks in place of its fields.'
          : message.truncated && 'Only the start of this message is here.'
      }
      dialog={(props) => <PublishDialog topic={topic} original={message} {...props} />}
    >
      Edit and resend
    </DialogButton>
  );
}

function describeReading({ format, schema }: Reading): string {
  return [FORMATS[format], schema].filter(Boolean).join(', ');
}

function Contents({ message }: { message: Message }): ReactNode {
  const { decoded, decodedKey, headers, marks } = message;
  const keyed = useCluster().traits.messages.key;
  return (
    <>
      <Properties
        entries={[
          ['Time', <Time key="time" precision="millisecond" at={message.timestamp} />],
          keyed && [
            'Key',
            <WholeBytes key="key" bytes={decodedKey?.json ?? message.key} nullAs="no key" marks={marks} />,
          ],
          decodedKey && ['Key read as', decodedKey.problem ?? describeReading(decodedKey)],
          ['Size', <Size key="size" value={message.valueBytes} why="No value" />],
          ['Read as', describeReading(decoded)],
        ]}
      />
      <ValueView message={message} />
      {headers.length > 0 && (
        <Section title="Headers">
          <ol aria-label="Headers">
            {headers.map(({ name, value }, index) => (
              <li
                key={index}
                className="grid grid-cols-[2fr_3fr] items-baseline gap-3 border-t py-1.5 wrap-anywhere"
              >
                <bdi className="mono text-muted">{name}</bdi>
                <WholeBytes bytes={value} marks={marks} />
              </li>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

/** Bytes that aren't text are shown as hex and, at an integer's length, as Java would have written one. */
function WholeBytes({
  bytes,
  nullAs,
  marks,
}: {
  bytes: Bytes;
  nullAs?: string;
  marks?: string[];
}): ReactNode {
  if (!bytes)
    return (
      <span>
        <Payload bytes={bytes} nullAs={nullAs} />
      </span>
    );
  if (typeof bytes === 'string' && isPrintable(bytes))
    return (
      <bdi className="mono whitespace-pre-wrap">
        <Marked text={bytes} marks={marks} />
      </bdi>
    );
  const raw = toRaw(bytes);
  const view = new DataView(raw.buffer);
  const integer = raw.length === 4 ? view.getInt32(0) : raw.length === 8 ? view.getBigInt64(0) : null;
  return (
    <span className="mono flex flex-col gap-1">
      <span>
        <Tag>hex</Tag> {toHex(raw)}
      </span>
      {integer !== null && (
        <span>
          <Tag>int{raw.length * 8}</Tag> {String(integer)}
        </span>
      )}
    </span>
  );
}
