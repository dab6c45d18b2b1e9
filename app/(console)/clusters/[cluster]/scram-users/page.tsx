import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ScramUsersPage } from '@/components/acls/scram-users';

export const metadata: Metadata = { title: 'SCRAM users' };

export default function Route(): ReactNode {
  return <ScramUsersPage />;
}
