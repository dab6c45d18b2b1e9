import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ApprovalsPage } from '@/components/access/approvals-page';

export const metadata: Metadata = { title: 'Approvals' };

export default function Route(): ReactNode {
  return <ApprovalsPage />;
}
