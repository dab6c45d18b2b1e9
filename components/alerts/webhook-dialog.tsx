import type { ReactNode } from 'react';
import { api } from '@/components/live/api';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, optionsOf, Select } from '@/components/ui/field';
import { typedList } from '@/components/ui/typed-list';
import { useForm } from '@/components/ui/use-form';
import type { WebhookSettings } from '@/lib/model/api/alerts';

export const FORMATS = {
  json: 'JSON',
  slack: 'Slack',
  teams: 'Teams',
  pagerduty: 'PagerDuty',
  alertmanager: 'Alertmanager',
  email: 'Email',
};
export const SEVERITIES = { warning: 'All findings', critical: 'Critical only' };

const URLS: Partial<Record<WebhookSettings['format'], string>> = {
  pagerduty: 'https://events.pagerduty.com/v2/enqueue',
  alertmanager: 'http://alertmanager:9093',
  email: 'smtp://user:password@mail.example.com:587',
};

type Typed = Pick<WebhookSettings, 'format' | 'minSeverity'> &
  Record<'name' | 'url' | 'routingKey' | 'from' | 'to' | 'clusters' | 'match' | 'owners', string>;

function settingsOf(typed: Typed): WebhookSettings {
  const { url, format, minSeverity } = typed;
  return {
    url: url || URLS.pagerduty!,
    format,
    minSeverity,
    clusters: typedList(typed.clusters),
    match: typedList(typed.match, /,/),
    owners: typedList(typed.owners, /,/),
    ...(format === 'pagerduty' && { routingKey: typed.routingKey.trim() }),
    ...(format === 'email' && { from: typed.from, to: typedList(typed.to) }),
  };
}

export function WebhookDialog({ taken, onClose }: Closable & { taken: string[] }): ReactNode {
  const { values, bind } = useForm<Typed>({
    name: '',
    url: '',
    format: 'json',
    minSeverity: 'warning',
    routingKey: '',
    from: '',
    to: '',
    clusters: '',
    match: '',
    owners: '',
  });
  const { format } = values;
  const name = values.name.trim();
  const replaces = taken.includes(name);
  return (
    <FormDialog
      title="Add a webhook"
      submit={replaces ? 'Replace webhook' : 'Add webhook'}
      onSubmit={() => api.call('webhook.save', { name, body: settingsOf(values) })}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Name" hint={replaces && 'This replaces the webhook of that name.'}>
          <Input required {...bind('name')} />
        </Field>
        <Field label="Format">
          <Select options={optionsOf(FORMATS)} {...bind('format')} />
        </Field>
      </FieldRow>
      <Field label="URL" hint="It is kept as a secret. Only its host is shown again.">
        <Input required={format !== 'pagerduty'} type="url" placeholder={URLS[format]} {...bind('url')} />
      </Field>
      {format === 'pagerduty' && (
        <Field label="Integration key" hint="Of the service’s Events API v2 integration.">
          <Input required {...bind('routingKey')} />
        </Field>
      )}
      {format === 'email' && (
        <FieldRow>
          <Field label="From">
            <Input required type="email" {...bind('from')} />
          </Field>
          <Field label="To">
            <Input required {...bind('to')} />
          </Field>
        </FieldRow>
      )}
      <FieldRow>
        <Field label="Takes">
          <Select options={optionsOf(SEVERITIES)} {...bind('minSeverity')} />
        </Field>
        <Field label="On clusters">
          <Input placeholder="All" {...bind('clusters')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="About" hint="Topics or consumers, as in pay*, orders.">
          <Input placeholder="Anything" {...bind('match')} />
        </Field>
        <Field label="Owned by" hint="As a topic’s page names its owner.">
          <Input placeholder="Anyone" {...bind('owners')} />
        </Field>
      </FieldRow>
    </FormDialog>
  );
}
