import { ifMissing } from '@/lib/clusters/http-service';
import { checkSchema } from '@/lib/clusters/schema-registry/check';
import { sampleSchemaUse } from '@/lib/messages/schema-use';
import type { SchemaVersion } from '@/lib/model/api/schemas';
import { diffOf } from '@/lib/model/diff';
import { allows } from '@/lib/model/grants';
import { compatibilityInWords } from '@/lib/model/schemas';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { sideBySide } from '@/lib/support/side-by-side';
import { counted, few } from '@/lib/support/words';
import { paged, searchFor } from '../listing';
import { facet, findTopic } from '../lookup';
import type { Operations } from '../operation';

const AT_ONCE = { atOnce: 16 };
/** Binary integers look like ids, and the registry must not be asked for each. */
const MOST_USES = 30;

/** Any topic may hold an id, so all are sampled for as long as there is time, the subject's own first. */
async function topicsThatNeed(
  managed: ManagedCluster,
  subject: string,
  doomed: SchemaVersion[],
): Promise<{ neededBy: { topic: string; versions: number[] }[]; unchecked: number }> {
  const topics = [...managed.collector.requireView().topics.values()]
    .filter(({ snapshot, messages }) => !snapshot.internal && messages !== 0)
    .map(({ snapshot }) => snapshot.name)
    .sort((a, b) => Number(subject.startsWith(`${b}-`)) - Number(subject.startsWith(`${a}-`)));
  const samples = await sideBySide(topics, { atOnce: 4, limitMs: 10_000 }, async (topic) => {
    const sample =
      managed.cluster.log &&
      (await sampleSchemaUse(managed.cluster.log, topic, { throughout: true }).catch(() => null));
    const used = doomed.filter(({ id }) => sample?.uses.some((use) => use.id === String(id)));
    return sample ? [{ topic, versions: used.map(({ version }) => version) }] : [];
  });
  const checked = samples.flat();
  return {
    neededBy: checked.filter(({ versions }) => versions.length > 0),
    unchecked: topics.length - checked.length,
  };
}

export const schemaOperations = {
  'subject.list': async ({ managed, query }) => {
    const registry = facet(managed, 'schemas');
    const [all, usual] = await Promise.all([registry.subjects(), registry.level()]);
    const { page, ...rest } = paged(all.filter(searchFor(query.search)), query);
    const subjects = await sideBySide(page, AT_ONCE, async (subject) => {
      const [latest, compatibility] = await Promise.all([
        registry.version(subject, 'latest').catch(ifMissing(null)),
        registry.compatibility(subject, usual),
      ]);
      return { subject, type: latest?.type ?? null, latestVersion: latest?.version ?? null, compatibility };
    });
    return { subjects, ...rest };
  },

  'subject.get': async ({ managed, params: { subject }, query }) => {
    const registry = facet(managed, 'schemas');
    const [version, versions, compatibility] = await Promise.all([
      registry.version(subject, query.version ?? 'latest'),
      registry.versions(subject),
      registry.compatibility(subject),
    ]);
    return {
      ...version,
      versions,
      compatibility,
      referencedBy: await registry.referencedBy(subject, version.version),
    };
  },

  'subject.register': async ({ managed, params: { subject }, body, change }) => {
    const registry = facet(managed, 'schemas');
    const check = await checkSchema(registry, subject, body);
    return {
      preview: check,
      async apply() {
        if (!check.compatible) throw new Refusal('conflict', [check.summary, ...check.reasons].join(' '));
        return (change.after = await registry.register(subject, body));
      },
    };
  },

  'subject.setCompatibility': async ({ managed, params: { subject }, body: { level } }) => {
    const registry = facet(managed, 'schemas');
    const before = await registry.level(subject);
    return {
      preview: {
        summary: `${compatibilityInWords(level ?? (await registry.level()) ?? 'BACKWARD')} Existing versions are not checked again.`,
        changes: diffOf({ compatibility: before }, { compatibility: level }),
      },
      apply: async () => (before === level ? undefined : registry.setLevel(subject, level)),
    };
  },

  'subject.delete': async ({
    managed,
    params: { subject },
    query: { version, permanent },
    binding,
    change,
  }) => {
    const registry = facet(managed, 'schemas');
    const versions = version === undefined ? await registry.versions(subject) : [version];
    if ((await binding.pin(() => versions)).join() !== versions.join())
      throw new Refusal(
        'conflict',
        'Its versions have changed since the preview, so nothing was done. Take a new one.',
      );
    const doomed = await sideBySide(versions, AT_ONCE, (each) => registry.version(subject, each));
    change.before = doomed.map(({ version, id }) => ({ version, id }));
    return {
      async preview() {
        const { neededBy, unchecked } = await topicsThatNeed(managed, subject, doomed);
        const referencedBy = (
          await sideBySide(versions, AT_ONCE, (each) => registry.referencedBy(subject, each))
        ).flat();
        const summary = [
          `This deletes ${counted(versions.length, 'version')} of ${subject}${permanent ? ' for good' : ''}.`,
          neededBy.length > 0
            ? `Messages in ${few(neededBy.map(({ topic }) => topic))} still need it.`
            : 'No message in a sample of each topic needs it.',
          unchecked > 0 && `${counted(unchecked, 'topic')} could not be sampled.`,
          referencedBy.length > 0 && `${few(referencedBy.map((each) => each.subject))} refers to it.`,
        ];
        return { summary: summary.filter(Boolean).join(' '), neededBy, unchecked, referencedBy };
      },
      apply: () => registry.delete(subject, version, permanent),
    };
  },

  'topic.schemas': async ({ managed, params, identity }) => {
    const registry = facet(managed, 'schemas');
    const { name: topic } = findTopic(managed, params).snapshot;
    const seesAll = allows(identity.grants, 'viewer', { cluster: managed.id });
    const { sampled, uses } = await sampleSchemaUse(facet(managed, 'log'), topic, { throughout: false });
    const named = await sideBySide(uses.slice(0, MOST_USES), AT_ONCE, async (use) => {
      const owners = use.id === null ? [] : await registry.ownersOf(use.id);
      const owner =
        owners.find(({ subject }) => subject === `${topic}-${use.part}`) ?? (seesAll ? owners[0] : undefined);
      const versions = owner ? await registry.versions(owner.subject).catch(ifMissing([])) : [];
      return {
        ...use,
        subject: owner?.subject ?? null,
        version: owner?.version ?? null,
        latestVersion: versions.at(-1) ?? null,
      };
    });
    return { sampled, uses: named };
  },
} satisfies Partial<Operations>;
