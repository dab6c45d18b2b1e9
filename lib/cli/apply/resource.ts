import { isEqual } from 'es-toolkit';
import type { z } from 'zod';
import type { ApiClient, Call } from '@/lib/model/api/client';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import type { EndpointName } from '@/lib/model/api/endpoints';
import type { UntypedCall } from '@/lib/model/api/untyped-call';
import type { Capability } from '@/lib/model/capabilities';

/** One difference between the file and the cluster. */
export interface Change {
  action: 'create' | 'update' | 'delete' | 'impossible';
  /** What differs, where the action does not say it all. */
  detail?: string;
  call?: Omit<UntypedCall, 'dryRun' | 'seen'>;
}

/** The cluster as it is. */
export interface Live {
  api: ApiClient;
  cluster: ClusterSummary;
  /** Whether what the file leaves out is to be removed. */
  prune: boolean;
  /** Every row of a paged list. */
  list<Row>(this: void, name: EndpointName, key: string): Promise<Row[]>;
}

/** A section of the file, such as `topics`. */
export interface Resource<Item = unknown> {
  /** For the plan, such as `topic`. */
  noun: string;
  needs: Capability | null;
  /** A cluster that can do this keeps the same things in another section. */
  unless?: Capability;
  schema: z.ZodType<Item>;
  idOf(item: Item): string;
  /** What exists, in the file's terms. Details that cost a call each are needed only of the `wanted`, if given. */
  read(live: Live, wanted?: Item[]): Promise<Item[]>;
  create(item: Item, live: Live): Change | Change[];
  update(current: Item, wanted: Item, live: Live): Change[];
  remove(item: Item, live: Live): Change;
}

/** Checks a call's types, and leaves the cluster to be filled in. */
export function callOf<Name extends EndpointName>(
  name: Name,
  call: Omit<Call<Name>, 'cluster'>,
): Change['call'] {
  const { body, query, ...params } = call as { body?: unknown; query?: UntypedCall['query'] };
  return { name, params, query, body };
}

/** Those fields that the file gives and that differ, each as `name: old → new`. */
export function differences<Item extends object>(
  current: Item,
  wanted: Item,
  fields: readonly (keyof Item & string)[],
): string[] {
  const shown = (value: unknown): string =>
    typeof value === 'string' ? value : JSON.stringify(value ?? null);
  return fields
    .filter((field) => wanted[field] !== undefined && !isEqual(current[field] ?? null, wanted[field]))
    .map((field) => `${field}: ${shown(current[field])} → ${shown(wanted[field])}`);
}
