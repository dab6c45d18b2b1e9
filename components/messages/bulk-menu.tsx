import { Copy, FileDown, FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { useDialog } from '@/components/ui/dialog';
import { Menu, type MenuItem } from '@/components/ui/menu';
import type { ExportFormat, MessageSelection } from '@/lib/model/api/messages';
import { ImportDialog } from './import-dialog';
import { selectionOf } from './params';
import { ReplayDialog } from './replay-dialog';
import type { ApplyTyped } from './search-form';

interface BulkMenuProps {
  topic: string;
  applyTyped: ApplyTyped;
  /** The list has said that an open transaction holds messages back. */
  heldBack: boolean;
  onImported: () => void;
}

export function BulkMenu({ topic, applyTyped, heldBack, onImported }: BulkMenuProps): ReactNode {
  const cluster = useCluster().id;
  const [dialog, open] = useDialog();
  const refusalOf = useRefusals();
  // What is typed counts, whether or not it has been searched for yet.
  const withSelection = (act: (selection: MessageSelection) => void) => () => {
    const params = applyTyped();
    if (params) act(selectionOf(params));
  };
  const exportItem = (format: ExportFormat, label: string): MenuItem => ({
    label: heldBack ? `${label}, up to the open transaction` : label,
    icon: FileDown,
    run: withSelection((selection) => {
      const query = { ...selection, format, skipOpenTransactions: heldBack || undefined };
      window.open(downloadUrl('message.export', { cluster, topic, query }));
    }),
  });
  return (
    <>
      <Menu
        trigger={<Button icon={Copy}>Replay or export</Button>}
        items={[
          {
            label: 'Replay to a topic',
            icon: Copy,
            refusal: refusalOf('job.copy'),
            run: withSelection((selection) =>
              open((props) => <ReplayDialog topic={topic} selection={selection} {...props} />),
            ),
          },
          exportItem('jsonl', 'Export as JSON Lines'),
          exportItem('xlsx', 'Export for a spreadsheet'),
          exportItem('csv', 'Export as CSV'),
          {
            label: 'Import a file',
            icon: FileUp,
            refusal: refusalOf('message.import'),
            run: () => open((props) => <ImportDialog topic={topic} onDone={onImported} {...props} />),
          },
        ]}
      />
      {dialog}
    </>
  );
}
