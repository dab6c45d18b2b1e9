import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { QuotasPage } from '@/components/quotas/quotas-page';

export const metadata: Metadata = { title: 'Quotas' };

export default function Route(): ReactNode {
  return <QuotasPage />;
}
