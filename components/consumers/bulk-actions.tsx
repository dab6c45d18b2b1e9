import { type BulkAction, direct, type Planned, previewed } from '@/components/bulk/bulk-action';
import type { OpenCluster } from '@/components/live/cluster';
import { Field, Select } from '@/components/ui/field';
import type { ConsumerRow } from '@/lib/model/api/consumers';
import { counted } from '@/lib/support/words';

export function consumerBulkActions({ id: cluster, can }: OpenCluster): (BulkAction<ConsumerRow> | false)[] {
  const channelOf = ({ topic, name }: ConsumerRow) => ({ cluster, topic: topic ?? '', channel: name });
  const pausing = (
    verb: 'Pause' | 'Resume',
    act: 'pause' | 'resume',
    summary: string,
  ): BulkAction<ConsumerRow> | false =>
    (can('channels') || can('groupPausing')) && {
      verb,
      needs: `channel.${act}`,
      plan: (row) =>
        row.kind === 'group'
          ? direct(`group.${act}`, { cluster, group: row.name }, `${summary} That holds for all its topics.`)
          : direct(`channel.${act}`, channelOf(row), summary),
    };

  function reset({ kind, name: group }: ConsumerRow, [to]: string[]): Promise<Planned> {
    if (kind !== 'group') throw new Error('Only a group has offsets.');
    const body = { to: to as 'earliest' | 'latest' };
    return previewed('group.reset', { cluster, group, body }, ({ activeMembers, skipped, replayed }) => {
      if (activeMembers.length > 0)
        throw new Error(`It has ${counted(activeMembers.length, 'active member')}.`);
      return {
        summary: `It skips ${counted(skipped, 'message')}, and reads ${counted(replayed, 'message')} again.`,
        messages: skipped,
      };
    });
  }

  function empty(row: ConsumerRow): Promise<Planned> {
    if (row.kind === 'group') throw new Error('Reset a group to the end instead.');
    return row.kind === 'queue'
      ? previewed('topic.empty', { cluster, topic: row.name })
      : previewed('channel.empty', channelOf(row));
  }

  function remove(row: ConsumerRow): Promise<Planned> {
    if (row.kind === 'group') return previewed('group.delete', { cluster, group: row.name });
    return row.kind === 'queue'
      ? previewed('topic.delete', { cluster, topic: row.name })
      : previewed('channel.delete', channelOf(row));
  }

  return [
    pausing('Pause', 'pause', 'Its clients get no more messages.'),
    pausing('Resume', 'resume', 'Its clients get messages again.'),
    can('groups') && {
      verb: 'Reset',
      needs: 'group.reset',
      form: {
        initial: ['latest'],
        fields: ([to = ''], onChange) => (
          <Field label="Reset to">
            <Select
              value={to}
              options={[
                ['latest', 'The end'],
                ['earliest', 'The beginning'],
              ]}
              onChange={(chosen) => onChange([chosen])}
            />
          </Field>
        ),
      },
      plan: reset,
    },
    (can('channels') || !can('groups')) && {
      verb: 'Empty',
      needs: 'channel.empty',
      irreversible: true,
      plan: empty,
    },
    { verb: 'Delete', needs: 'group.delete', irreversible: true, plan: remove },
  ];
}
