'use client';

import type { ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { Confirmation } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import {
  aclOperations,
  aclPatterns,
  aclPermissions,
  aclResourceTypes,
  type Acl,
} from '@/lib/model/kafka-admin';

/** Kafka's one name for the cluster as a resource. */
const CLUSTER_RESOURCE = 'kafka-cluster';

export function inWords(camelCase: string): string {
  return capitalise(camelCase.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

function choices<Value extends string>(values: readonly Value[]): [Value, string][] {
  return values.map((value) => [value, inWords(value)]);
}

export function CreateAclDialog({ onClose }: Closable): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm<Acl>({
    principal: '',
    host: '*',
    permission: 'allow',
    operation: 'read',
    resourceType: 'topic',
    resourceName: '',
    pattern: 'literal',
  });
  const wholeCluster = values.resourceType === 'cluster';

  async function create(reason: string | undefined): Promise<void> {
    const resource = wholeCluster
      ? { resourceName: CLUSTER_RESOURCE, pattern: 'literal' as const }
      : { resourceName: values.resourceName.trim() };
    const body = { ...values, principal: values.principal.trim(), host: values.host.trim(), ...resource };
    await api.call('acl.create', { cluster, body, reason });
    toast('Created the ACL.');
  }

  return (
    <Confirmation wide title="Create an ACL" submit="Create ACL" onSubmit={create} onClose={onClose}>
      <FieldRow>
        <Field label="Principal" hint="A type and a name, as in User:billing.">
          <Input required {...bind('principal')} />
        </Field>
        <Field label="Host" hint="An address, or * for any.">
          <Input required {...bind('host')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="Permission">
          <Select options={choices(aclPermissions)} {...bind('permission')} />
        </Field>
        <Field label="Operation">
          <Select options={choices(aclOperations)} {...bind('operation')} />
        </Field>
        <Field label="Resource">
          <Select options={choices(aclResourceTypes)} {...bind('resourceType')} />
        </Field>
      </FieldRow>
      {!wholeCluster && (
        <FieldRow>
          <Field label="Name" hint="A literal * stands for every name.">
            <Input required {...bind('resourceName')} />
          </Field>
          <Field label="Pattern">
            <Select options={choices(aclPatterns)} {...bind('pattern')} />
          </Field>
        </FieldRow>
      )}
    </Confirmation>
  );
}

export function DeleteAclDialog({ acl, onClose }: Closable & { acl: Acl }): ReactNode {
  const call = { cluster: useCluster().id, body: acl };
  const preview = usePreview('acl.delete', call);
  async function remove(reason: string | undefined): Promise<void> {
    await api.call('acl.delete', { ...call, reason });
    toast('Deleted the ACL.');
  }
  return (
    <Confirmation
      danger
      title={`Delete an ACL of ${acl.principal}`}
      submit="Delete ACL"
      refusal={preview.refusal}
      onSubmit={remove}
      onClose={onClose}
    >
      <Previewed preview={preview}>{({ summary }) => <Notice tone="warning">{summary}</Notice>}</Previewed>
    </Confirmation>
  );
}
