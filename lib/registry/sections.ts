/** The parts of an entry that each name a service: the cluster itself, and its companions. */
import { ConnectionSteps } from '@/lib/clusters/connection-steps';
import type { ClusterKind } from '@/lib/clusters/kind';
import { kindIds, kinds } from '@/lib/clusters/kinds';
import type { ConnectionTest, FormSection } from '@/lib/model/api/cluster-settings';
import type { ClusterEntry } from './cluster-entry';
import { schemaRegistrySection } from './schema-registry-section';
import { connectSection } from './connect-section';

export interface Section extends FormSection {
  test: ClusterKind<never>['test'];
}

export const kindSections = kindIds.map((id): Section => {
  const kind: ClusterKind = kinds[id];
  return { id, label: kind.traits.label, fields: kind.form, test: kind.test };
});

export const companionSections: Section[] = [schemaRegistrySection, connectSection];

/** Those that an entry has, the cluster first. */
export function sectionsOf(entry: Record<string, unknown>): Section[] {
  return [...kindSections, ...companionSections].filter(({ id }) => entry[id]);
}

export async function testEntry(entry: ClusterEntry): Promise<ConnectionTest> {
  const parts = await Promise.all(
    sectionsOf(entry).map(async ({ id, label, test }) => ({
      label,
      steps: await ConnectionSteps.run((steps) => test(entry[id as keyof ClusterEntry] as never, steps)),
    })),
  );
  return { passed: parts.every(({ steps }) => steps.every(({ outcome }) => outcome !== 'failed')), parts };
}
