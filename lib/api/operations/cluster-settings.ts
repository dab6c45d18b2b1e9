import type { ClusterKind } from '@/lib/clusters/kind';
import { type KindId, kinds } from '@/lib/clusters/kinds';
import type { FormSection } from '@/lib/model/api/cluster-settings';
import { type ClusterEntry, clusterEntry, kindOf } from '@/lib/registry/cluster-entry';
import { refuseServerReferences, withKeptSecrets, withoutSecrets } from '@/lib/registry/entry-secrets';
import { companionSections, kindSections, testEntry } from '@/lib/registry/sections';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { parseInput } from '../errors';
import type { Operations } from '../operation';
import type { Services } from '../services';

const described = ({ id, label, fields }: FormSection): FormSection => ({ id, label, fields });

function readEntry(body: unknown, { readOnly }: Services): ClusterEntry {
  // Even a test connects to wherever its caller says.
  if (readOnly) throw new Refusal('forbidden', 'This console is read-only.');
  const entry = parseInput(clusterEntry, body, 'body');
  refuseServerReferences(entry);
  return entry;
}

export const clusterSettingsOperations = {
  'clusterKind.list': () => ({
    kinds: kindSections.map((section) => {
      const { paste, companions }: ClusterKind = kinds[section.id as KindId];
      return {
        ...described(section),
        paste,
        companions: companionSections.filter(({ id }) => companions.includes(id)).map(described),
      };
    }),
  }),

  'cluster.add': ({ body, services, change }) => {
    const entry = readEntry(body, services);
    services.added.requireFree(entry.id);
    Object.assign(change, {
      target: { cluster: entry.id },
      before: null,
      after: withoutSecrets(entry).entry,
    });
    return { preview: () => testEntry(entry), apply: () => services.added.add(entry) };
  },

  'cluster.settings': ({ managed, services }) => withoutSecrets(services.added.entryOf(managed.id)),

  'cluster.edit': ({ managed, body, services, change }) => {
    const stored = services.added.entryOf(managed.id);
    if ((body.id ?? stored.id) !== stored.id)
      throw invalidField('id', 'It cannot change. Add another cluster instead.');
    const entry = readEntry(withKeptSecrets({ ...body, id: stored.id }, stored), services);
    if (kindOf(entry) !== kindOf(stored))
      throw invalidField(kindOf(entry), 'A cluster cannot change its kind. Add another instead.');
    change.before = withoutSecrets(stored).entry;
    change.after = withoutSecrets(entry).entry;
    return { preview: () => testEntry(entry), apply: () => services.added.replace(entry) };
  },

  'cluster.remove': ({ managed, services, change }) => {
    change.before = withoutSecrets(services.added.entryOf(managed.id)).entry;
    // Its throttle would stay for good.
    services.moves.requireIdle(managed.id);
    const copies = services.registry.copiesUsing(managed.id).length;
    const summary = [
      `Sluice stops watching ${managed.name}, and forgets its login. Nothing on the cluster changes.`,
      'Its charts come back if it is added again with the same id and address.',
      copies > 0 && `This cancels ${counted(copies, 'copy', 'copies')} under way.`,
      managed.collector.findings.length > 0 && 'Its alerts end without an all-clear.',
    ];
    return {
      preview: { summary: summary.filter(Boolean).join(' ') },
      apply: () => services.added.remove(managed.id),
    };
  },
} satisfies Partial<Operations>;
