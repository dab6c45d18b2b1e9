import type { ReactNode } from 'react';
import { api } from '@/components/live/api';
import type { Call, DryRunOf } from '@/lib/model/api/client';
import type { EndpointName, NamesWith } from '@/lib/model/api/endpoints';

/** What is about to happen to one row. */
export interface Planned {
  summary: string;
  /** How many messages it deletes or skips. Null is unknown. */
  messages?: number | null;
  run: (reason: string | undefined) => Promise<unknown>;
}

/** Each row is a call of its own, so roles, approvals and the audit trail apply to each. */
export interface BulkAction<Row> {
  verb: string;
  /** A call that the user must be allowed to make. */
  needs: EndpointName;
  irreversible?: boolean;
  /** Asks for what the action needs, as a list of texts. */
  form?: { initial: string[]; fields: (values: string[], onChange: (values: string[]) => void) => ReactNode };
  plan: (row: Row, values: string[]) => Planned | Promise<Planned>;
}

/** Binds the call to its dry run. */
export async function previewed<Name extends NamesWith<{ preview: unknown }>>(
  name: Name,
  call: Call<Name>,
  describe = (preview: DryRunOf<Name>) => preview as unknown as Omit<Planned, 'run'>,
): Promise<Planned> {
  const preview = await api.preview(name, call);
  const { summary, messages } = describe(preview);
  return { summary, messages, run: (reason) => api.call(name, { ...call, reason, seen: preview.seen }) };
}

export function direct<Name extends EndpointName>(name: Name, call: Call<Name>, summary: string): Planned {
  return { summary, run: (reason) => api.call(name, { ...call, reason }) };
}
