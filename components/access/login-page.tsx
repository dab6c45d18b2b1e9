'use client';

import type { ReactNode } from 'react';
import { api, withBasePath } from '@/components/live/api';
import { buttonClass } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import type { LoginOptions } from '@/lib/model/api/accounts';
import { apiPath } from '@/lib/model/api/client';
import { EntranceForm } from './entrance-form';

/** The address carries only a code, so that a link cannot put words of its own on this page. */
function explain(problem: string): string {
  if (problem === 'forbidden') return 'None of your groups has a role here. Ask an admin for one.';
  if (problem === 'too_large')
    return 'The provider left out your groups, because you have too many. The audit trail tells an admin what to change.';
  if (problem === 'unavailable') return 'Sluice cannot reach the provider. Its log says why.';
  return 'That login did not go through. Try again; an admin can find the cause in the audit trail.';
}

export function LoginPage({
  passwords,
  provider,
  next,
  problem,
}: LoginOptions & { next: string; problem?: string }): ReactNode {
  const { values, bind } = useForm({ name: '', password: '' });
  return (
    <>
      <h1 className="text-title font-semibold">Sign in</h1>
      {problem && <Notice tone="critical">{explain(problem)}</Notice>}
      {provider !== null && (
        <a
          className={buttonClass({ variant: passwords ? 'plain' : 'primary' })}
          href={withBasePath(apiPath('login.startOidc', { query: { next } }))}
        >
          Continue with {provider}
        </a>
      )}
      {provider !== null && passwords && <p className="text-center text-label text-muted">or</p>}
      {passwords && (
        <>
          <EntranceForm
            submit="Sign in"
            next={next}
            onSubmit={() => api.call('login.password', { body: values })}
          >
            <Field label="Name">
              <Input required autoFocus autoComplete="username" {...bind('name')} />
            </Field>
            <Field label="Password">
              <Input required type="password" autoComplete="current-password" {...bind('password')} />
            </Field>
          </EntranceForm>
          <p className="text-label text-muted">
            Forgot it? Ask an admin, or run{' '}
            <code className="mono whitespace-nowrap">sluice reset-password</code> on the server.
          </p>
        </>
      )}
      {!passwords && provider === null && (
        <p className="text-muted">
          This console has no users yet. Open the link that Sluice printed when it started. If it printed
          none, start it with <code className="mono whitespace-nowrap">--public-url</code> and this page’s
          address.
        </p>
      )}
    </>
  );
}
