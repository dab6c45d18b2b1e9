import { type BulkAction, direct, previewed } from '@/components/bulk/bulk-action';
import type { OpenCluster } from '@/components/live/cluster';
import { inWords, plainValue } from '@/components/settings/units';
import { Field, FieldRow, Input } from '@/components/ui/field';

export function topicBulkActions({
  id: cluster,
  can,
}: OpenCluster): (BulkAction<{ name: string }> | false)[] {
  return [
    can('pausing') && {
      verb: 'Pause',
      needs: 'topic.pause',
      plan: ({ name: topic }) =>
        direct('topic.pause', { cluster, topic }, 'It holds back what is published from now on.'),
    },
    can('pausing') && {
      verb: 'Resume',
      needs: 'topic.resume',
      plan: ({ name: topic }) => direct('topic.resume', { cluster, topic }, 'It hands on what it holds.'),
    },
    can('topicConfig') && {
      verb: 'Configure',
      needs: 'topic.configure',
      form: {
        initial: ['retention.ms', ''],
        fields: ([setting = '', value = ''], onChange) => (
          <FieldRow>
            <Field label="Setting">
              <Input className="mono" value={setting} onChange={(text) => onChange([text.trim(), value])} />
            </Field>
            <Field label="Value" hint={inWords(setting, plainValue(setting, value))}>
              <Input className="mono" value={value} onChange={(text) => onChange([setting, text])} />
            </Field>
          </FieldRow>
        ),
      },
      plan: ({ name: topic }, [setting = '', value = '']) =>
        previewed('topic.configure', {
          cluster,
          topic,
          body: { config: { [setting]: plainValue(setting, value) } },
        }),
    },
    can('emptying') && {
      verb: 'Empty',
      needs: 'topic.empty',
      irreversible: true,
      plan: ({ name: topic }) => previewed('topic.empty', { cluster, topic }),
    },
    {
      verb: 'Delete',
      needs: 'topic.delete',
      irreversible: true,
      plan: ({ name: topic }) => previewed('topic.delete', { cluster, topic }),
    },
  ];
}
