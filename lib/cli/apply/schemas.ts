import { pick } from 'es-toolkit';
import { z } from 'zod';
import { newSchema } from '@/lib/model/api/schemas';
import { compatibilityLevels } from '@/lib/model/schemas';
import { sideBySide } from '@/lib/support/side-by-side';
import { callOf, type Change, type Resource } from './resource';

const subjectSchema = newSchema.extend({
  subject: z.string().min(1),
  schema: z.union([newSchema.shape.schema, z.looseObject({}).transform((schema) => JSON.stringify(schema))]),
  compatibility: z.enum(compatibilityLevels).optional(),
});
/** `objection` is why the registry would refuse the wanted schema. */
type Subject = z.infer<typeof subjectSchema> & { objection?: string };

const contentOf = (item: Subject): z.infer<typeof newSchema> => pick(item, ['schema', 'type', 'references']);
const register = (item: Subject): Change['call'] =>
  callOf('subject.register', { subject: item.subject, body: contentOf(item) });

function setLevel({ subject, compatibility: level }: Subject, current?: string): Change[] {
  if (level === undefined || level === current) return [];
  const detail = `compatibility: ${current ?? 'default'} → ${level}`;
  return [
    { action: 'update', detail, call: callOf('subject.setCompatibility', { subject, body: { level } }) },
  ];
}

export const schemas: Resource<Subject> = {
  noun: 'schema',
  needs: 'schemas',
  schema: subjectSchema,
  idOf: ({ subject }) => subject,

  async read({ api, cluster: { id: cluster }, list }, wanted) {
    const subjects = await list<{ subject: string }>('subject.list', 'subjects');
    return sideBySide(subjects, { atOnce: 8 }, async ({ subject }): Promise<Subject> => {
      const item = wanted?.find((each) => each.subject === subject);
      if (wanted && !item) return { subject, schema: '', type: 'AVRO', references: [] };
      const { compatibility, ...latest } = await api.call('subject.get', { cluster, subject });
      const level = compatibilityLevels.find(
        (each) => each === compatibility.level && !compatibility.inherited,
      );
      const current = {
        subject,
        ...contentOf({ subject, ...latest }),
        ...(level && { compatibility: level }),
      };
      if (!item) return current;
      // Only the registry knows which differences in the text count.
      const check = await api.preview('subject.register', { cluster, subject, body: contentOf(item) });
      if (check.registeredAs !== null) return { ...current, ...contentOf(item) };
      return {
        ...current,
        schema: '',
        objection: check.compatible ? undefined : [check.summary, ...check.reasons].join(' '),
      };
    });
  },

  create: (item) => [{ action: 'create', call: register(item) }, ...setLevel(item)],

  update(current, wanted) {
    const levelChange = setLevel(wanted, current.compatibility);
    if (current.schema === wanted.schema) return levelChange;
    if (current.objection && levelChange.length === 0)
      return [{ action: 'impossible', detail: current.objection }];
    return [...levelChange, { action: 'update', detail: 'a new version', call: register(wanted) }];
  },

  remove: ({ subject }) => ({ action: 'delete', call: callOf('subject.delete', { subject }) }),
};
