'use client';

import type { ReactNode } from 'react';
import { Permitted } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { Page } from '@/components/ui/page';
import { describeGrants } from './grants-field';
import { Masking } from './masking';
import { SignIns } from './sign-ins';
import { Tokens } from './tokens';
import { Users } from './users';

export function AccessPage(): ReactNode {
  const session = useLive('session.get', {}).data;
  const local = session?.via === 'local';
  const description = local
    ? 'Whoever is at this machine is an admin. Add a user, and the console demands a login.'
    : session && `You are ${session.user}. ${describeGrants(session.grants)}.`;
  return (
    <Page title="Access" description={description}>
      <Permitted name="user.list">
        <Users first={local} />
        <Tokens />
        <Masking />
        {!local && <SignIns />}
      </Permitted>
    </Page>
  );
}
