'use client';

import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { configRefusal } from '@/components/alerts/from-config';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Loaded } from '@/components/live/loaded';
import { RemoveButton } from '@/components/live/remove-button';
import { useLive } from '@/components/live/use-api';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import type { ListedMaskRule } from '@/lib/model/api/masking';
import { MaskDialog, SHOWS } from './mask-dialog';

export function Masking(): ReactNode {
  const answer = useLive('mask.list', {});
  const taken = answer.data?.rules.map(({ name }) => name) ?? [];
  const add = (
    <DialogButton
      small
      name="mask.save"
      icon={Plus}
      dialog={(props) => <MaskDialog taken={taken} {...props} />}
    >
      Add mask
    </DialogButton>
  );
  return (
    <Panel title="Masking" actions={add}>
      <Loaded answer={answer} height="h-24">
        {({ rules }) => (
          <Table
            label="Masking"
            rows={rules}
            idOf={(rule) => rule.name}
            empty={<Empty title="Nothing is masked">Whoever may read a topic sees all of its fields.</Empty>}
            columns={[
              {
                header: 'Name',
                phone: 100,
                width: 160,
                cell: ({ name }) => <span className="font-medium">{name}</span>,
              },
              {
                header: 'Fields',
                phone: 'auto',
                cell: ({ fields }) => <span className="mono">{fields.join(', ')}</span>,
              },
              {
                header: 'Topics',
                cell: ({ topics, clusters }) =>
                  `${topics.join(', ')} on ${clusters?.join(', ') ?? 'every cluster'}`,
              },
              { header: 'Shows', width: 170, cell: ({ show }) => SHOWS[show] },
              {
                header: 'Actions',
                phone: 72,
                width: 80,
                unlabelled: true,
                cell: (rule) => <Actions rule={rule} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function Actions({ rule }: { rule: ListedMaskRule }): ReactNode {
  const { name } = rule;
  return (
    <span className="flex gap-1">
      <DialogButton
        small
        variant="ghost"
        name="mask.save"
        icon={Pencil}
        label={`Edit ${name}`}
        refusal={configRefusal(rule)}
        dialog={(props) => <MaskDialog rule={rule} {...props} />}
      />
      <RemoveButton
        call="mask.delete"
        name={name}
        refusal={configRefusal(rule)}
        task={() => api.call('mask.delete', { name })}
      >
        Whoever may read these topics will see these fields.
      </RemoveButton>
    </span>
  );
}
