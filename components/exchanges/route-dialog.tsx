'use client';

import { useState, type ReactNode } from 'react';
import { onCluster } from '@/components/actions/confirmation';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { ArgumentsField, argumentsOf } from '@/components/queues/arguments';
import { type Closable, FormDialog } from '@/components/ui/dialog';
import { Checkbox, Field, Input, TextArea } from '@/components/ui/field';
import { NameLink } from '@/components/ui/name';
import type { Pair } from '@/components/ui/pairs-field';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { ExchangeRow, RouteAnswer } from '@/lib/model/api/exchanges';
import { qualify } from '@/lib/model/queue-names';

/** Shows where a routing key would go, and on request sends a message that way. */
export function RouteDialog({
  exchange: { name, vhost, type },
  onClose,
}: Closable & { exchange: ExchangeRow }): ReactNode {
  const cluster = useCluster();
  const target = { cluster: cluster.id, exchange: name, query: { vhost } };
  const { values, bind } = useForm({ routingKey: '', headers: [] as Pair[], publishes: false, value: '' });
  const { routingKey, headers, publishes, value } = values;
  const question = JSON.stringify([routingKey, headers]);
  const [answer, setAnswer] = useState<{ question: string; route: RouteAnswer }>();
  const route = answer?.question === question ? answer.route : undefined;
  const mayPublish = useRefusals()('exchange.publish') === null;

  async function ask(): Promise<void> {
    setAnswer({
      question,
      route: await api.call('exchange.route', {
        ...target,
        body: { routingKey, headers: argumentsOf(headers) },
      }),
    });
  }
  async function publish(): Promise<void> {
    await api.call('exchange.publish', { ...target, body: { routingKey, headers, value } });
    toast('Published, and confirmed.');
  }

  return (
    <FormDialog
      staysOpen
      title={`Where would it go from ${name}?`}
      description={onCluster(cluster)}
      submit="Show the way"
      secondary={publishes ? { label: 'Publish', run: publish } : undefined}
      onSubmit={ask}
      onClose={onClose}
    >
      <Field label="Routing key" hint="Showing the way publishes nothing.">
        <Input className="mono" {...bind('routingKey')} />
      </Field>
      {(type === 'headers' || publishes) && <ArgumentsField noun="header" {...bind('headers')} />}
      {route && (
        <Notice tone={route.queues.length > 0 ? 'ok' : 'warning'}>
          <p className="font-medium">{route.summary}</p>
          <ol>
            {route.steps.map(({ from, to, toType, by }, index) => (
              <li key={index} className="flex flex-wrap gap-x-1">
                {from} →{' '}
                {toType === 'queue' ? (
                  <NameLink href={links.topic(cluster.id, qualify({ name: to, vhost }))}>{to}</NameLink>
                ) : (
                  to
                )}
                <span className="text-muted">by {by}</span>
              </li>
            ))}
          </ol>
        </Notice>
      )}
      {mayPublish && <Checkbox {...bind('publishes')}>Publish a message with this key</Checkbox>}
      {publishes && (
        <Field label="Body" hint="Its headers are sent as text.">
          <TextArea rows={5} {...bind('value')} />
        </Field>
      )}
    </FormDialog>
  );
}
