import { z } from 'zod';
import { changeKinds, shift } from '@/lib/model/api/incidents';
import { savedFinding } from '../alerts/saved-alerts';

/** How far back the causes of a finding are looked for. */
export const LEAD_UP_MS = 15 * 60_000;

const change = z.object({
  atMs: z.number(),
  kind: z.enum(changeKinds),
  message: z.string(),
  /** The label of what changed. Null for a node or the whole cluster, which concern everything. */
  subject: z.string().nullable(),
  members: z.object({ from: z.number(), to: z.number() }).optional(),
});
export type Change = z.infer<typeof change>;

/** One finding from its start to its end, as it is kept. */
export const episode = z.object({
  /** As it last read while at its worst. */
  finding: savedFinding,
  sinceMs: z.number(),
  lastSeenMs: z.number(),
  /** The words of its all-clear. Null while it is open. */
  recovery: z.string().nullable(),
  /** Shared by the episodes of one incident. */
  incident: z.number(),
  /** The topics that a viewer must see to see it. Null where it takes the whole cluster. */
  scope: z.array(z.string()).nullable(),
  changes: z.array(change),
  /** Taken while history still has its finest steps. */
  rates: z.object({ published: shift.nullable(), consumed: shift.nullable() }).optional(),
});
export type Episode = z.infer<typeof episode>;
