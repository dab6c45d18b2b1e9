/** One entry of the configuration's `clusters`, which is also what the API takes to add one. */
import { z } from 'zod';
import { connectSettings } from '@/lib/clusters/connect/settings';
import { type KindId, kindIds, kinds } from '@/lib/clusters/kinds';
import { formatSettings } from '@/lib/model/formats';

const text = z.string('Use text.').min(1, 'It cannot be empty.');
const ID_RULE = 'Use 1 to 64 letters, digits, dashes or underscores.';

/** What any cluster takes, the bundled one too. */
export const clusterPresentation = formatSettings.extend({
  connect: connectSettings.optional(),
  name: text.optional(),
  environment: text.optional(),
  readOnly: z.union([z.boolean(), z.stringbool()], 'Use true or false.').default(false),
  requireApproval: z.union([z.boolean(), z.stringbool()], 'Use true or false.').optional(),
});
export type ClusterPresentation = z.infer<typeof clusterPresentation>;

const kindSettings = Object.fromEntries(kindIds.map((id) => [id, kinds[id].settings.optional()])) as {
  [Id in KindId]: z.ZodOptional<(typeof kinds)[Id]['settings']>;
};

export const clusterEntry = clusterPresentation
  .extend({ id: z.string(ID_RULE).regex(/^[a-z\d][\w-]{0,63}$/i, ID_RULE), ...kindSettings })
  .refine(
    (entry) => kindIds.filter((id) => entry[id]).length === 1,
    `Give either ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(kindIds)}.`,
  );
export type ClusterEntry = z.infer<typeof clusterEntry>;

export function kindOf(entry: Partial<Record<KindId, unknown>>): KindId {
  return kindIds.find((id) => entry[id])!;
}
