'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { RemoveButton } from '@/components/live/remove-button';
import { Count, Literal } from '@/components/ui/figures';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { RelativeTime } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import type { AlertOverview } from '@/lib/model/api/alerts';
import { configRefusal } from './from-config';
import { FORMATS, SEVERITIES, WebhookDialog } from './webhook-dialog';

async function test(name: string): Promise<void> {
  const { delivered, error } = await api.call('webhook.test', { name });
  if (!delivered) throw new Error(`The test did not reach ${name}. ${error}`);
  toast(`${name} took the test alert.`);
}

export function Webhooks({ webhooks }: Pick<AlertOverview, 'webhooks'>): ReactNode {
  const add = (
    <DialogButton
      small
      name="webhook.save"
      icon={Plus}
      dialog={(props) => <WebhookDialog taken={webhooks.map(({ name }) => name)} {...props} />}
    >
      Add webhook
    </DialogButton>
  );
  return (
    <Panel title="Webhooks" actions={add}>
      <Table
        label="Webhooks"
        rows={webhooks}
        idOf={(webhook) => webhook.name}
        empty={
          <Empty title="Alerts go nowhere yet">
            Send them to Slack, Teams, PagerDuty, Alertmanager, email, or anything that takes JSON.
          </Empty>
        }
        columns={[
          {
            header: 'Name',
            phone: 100,
            width: 160,
            cell: (webhook) => <span className="font-medium">{webhook.name}</span>,
          },
          { header: 'Sends to', cell: (webhook) => <Literal value={webhook.origin} /> },
          { header: 'Format', width: 110, cell: (webhook) => FORMATS[webhook.format] },
          {
            header: 'Takes',
            cell: (webhook) => <span title={describeRoute(webhook)}>{describeRoute(webhook)}</span>,
          },
          {
            header: 'Last delivery',
            phone: 'auto',
            wraps: true,
            cell: ({ lastError, lastDeliveredAt }) =>
              lastError ? (
                <Status tone="critical">
                  <span className="whitespace-normal wrap-anywhere">{lastError}</span>
                </Status>
              ) : lastDeliveredAt ? (
                <RelativeTime at={lastDeliveredAt} />
              ) : (
                'None yet'
              ),
          },
          {
            header: 'Queued',
            width: 80,
            numeric: true,
            cell: (webhook) => <Count value={webhook.pending} />,
          },
          {
            header: 'Actions',
            phone: 96,
            unlabelled: true,
            width: 104,
            cell: (webhook) => (
              <span className="flex gap-1">
                <ActionButton small name="webhook.test" task={() => test(webhook.name)}>
                  Test
                </ActionButton>
                <RemoveButton
                  call="webhook.delete"
                  name={webhook.name}
                  refusal={configRefusal(webhook)}
                  task={() => api.call('webhook.delete', { name: webhook.name })}
                >
                  No more alerts go to this address.
                </RemoveButton>
              </span>
            ),
          },
        ]}
      />
    </Panel>
  );
}

function describeRoute({ minSeverity, clusters, match, owners }: AlertOverview['webhooks'][number]): string {
  return [
    SEVERITIES[minSeverity],
    match && `about ${match.join(', ')}`,
    owners && `owned by ${owners.join(', ')}`,
    clusters && `on ${clusters.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
