import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Checkbox, Field, Input, optionsOf, Select } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { typedList } from '@/components/ui/typed-list';
import { describeGrant, type Grant, type Role } from '@/lib/model/grants';

const ROLES: Record<Role, string> = {
  viewer: 'Viewer: figures only',
  reader: 'Reader: messages too',
  operator: 'Operator: changes too',
  admin: 'Admin: everything',
};

const LIFETIMES = [
  ['', 'No end'],
  ['1', '1 hour'],
  ['8', '8 hours'],
  ['24', '1 day'],
  ['168', '7 days'],
] as const;

/** A grant as it is typed: its lists are text with commas, and empty for all. */
export interface TypedGrant {
  role: Role;
  clusters: string;
  topics: string;
  unmask: boolean;
  /** The end that it has already. */
  expiresAt?: string;
  /** In hours from the save; empty for no end, or `kept`. */
  lifetime: string;
}

export function toTyped(grants: Grant[] = [{ role: 'viewer' }]): TypedGrant[] {
  return grants.map(({ role, clusters = [], topics = [], unmask = false, expiresAt }) => ({
    role,
    unmask,
    expiresAt,
    lifetime: expiresAt ? 'kept' : '',
    clusters: clusters.join(', '),
    topics: topics.join(', '),
  }));
}

const isMaskedFor = (role: Role): boolean => role === 'reader' || role === 'operator';

const endAfter = (hours: string): string | undefined =>
  hours === '' ? undefined : new Date(Date.now() + Number(hours) * 3_600_000).toISOString();

export function fromTyped(rows: TypedGrant[]): Grant[] {
  return rows.map(({ role, clusters, topics, unmask, expiresAt, lifetime }) => ({
    role,
    clusters: typedList(clusters),
    topics: typedList(topics),
    unmask: (unmask && isMaskedFor(role)) || undefined,
    expiresAt: lifetime === 'kept' ? expiresAt : endAfter(lifetime),
  }));
}

export const describeGrants = (grants: Grant[]): string => capitalise(grants.map(describeGrant).join('; '));

export function GrantsField({
  value: rows,
  onChange,
}: {
  value: TypedGrant[];
  onChange: (rows: TypedGrant[]) => void;
}): ReactNode {
  const ids = useLive('cluster.list', {}).data?.clusters.map(({ id }) => id) ?? [];
  return (
    <div className="flex flex-col gap-3">
      {rows.map((row, index) => {
        const change = (changes: Partial<TypedGrant>) => onChange(rows.with(index, { ...row, ...changes }));
        return (
          <div key={index} className="grid items-end gap-2 sm:grid-cols-[11.5rem_1fr_1fr_7rem_auto]">
            <Field label="Role">
              <Select options={optionsOf(ROLES)} value={row.role} onChange={(role) => change({ role })} />
            </Field>
            <Field label="Clusters">
              <Input placeholder="All" value={row.clusters} onChange={(clusters) => change({ clusters })} />
            </Field>
            <Field label="Topics">
              <Input placeholder="All" value={row.topics} onChange={(topics) => change({ topics })} />
            </Field>
            <Field label="Lasts">
              <Select<string>
                options={row.expiresAt ? [['kept', 'As it is'], ...LIFETIMES] : LIFETIMES}
                value={row.lifetime}
                onChange={(lifetime) => change({ lifetime })}
              />
            </Field>
            {rows.length > 1 && (
              <Button
                variant="ghost"
                icon={X}
                label="Remove this role"
                className="justify-self-end"
                onClick={() => onChange(rows.toSpliced(index, 1))}
              />
            )}
            {isMaskedFor(row.role) && (
              <span className="col-span-full">
                <Checkbox value={row.unmask} onChange={(unmask) => change({ unmask })}>
                  May unmask, on giving a reason
                </Checkbox>
              </span>
            )}
          </div>
        );
      })}
      <p className="text-label text-muted">
        Separate several with commas. Clusters go by id ({ids.join(', ')}), and * in a topic is any text, as
        in orders.*
      </p>
      <Button small icon={Plus} className="self-start" onClick={() => onChange([...rows, ...toTyped()])}>
        Add a role
      </Button>
    </div>
  );
}
